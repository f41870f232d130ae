//! Steps 13 to 22: reflectance under a planar light, its mixture, and Bayes's rule.

use alloc::vec;
use alloc::vec::Vec;

use super::locate::Setup;
use super::slice::step_frames;
use super::{Location, Locator, PlanarSettings};
use crate::glottis::{Method, Progress, Verdict};
use crate::kernels::gmm::{self, Gaussian, Points};
use crate::{Frame, Level, Pixel, Rect, Result, Run, Shape, Video};

/// The bins of the reflectance histogram from 0 to 1, where 1 is the slice's mean.
pub const BINS_PER_REFLECTANCE: f64 = 64.0;
/// Closed folds reflect several times the mean of a slice that is mostly open.
const BINS: usize = 512;
/// No component's variance is below this share of the histogram's. A narrower one would leave the
/// blurred edge to the other, and the threshold would jump between two fits that are about as good.
const LEAST_VARIANCE: f64 = 1.0 / 8.0;
const TOLERANCE: f64 = 1e-4;
/// Real slices can take 750 rounds. A fit that is cut short goes on in the next block, and the area
/// then creeps on a steady recording.
const MOST_ROUNDS: usize = 2000;
const ROUNDS_PER_STEP: usize = 100;
/// A bin that has kept less than this share from earlier blocks is emptied.
const LEAST_SHARE: f64 = 1e-9;

/// The paper's method: a box from the temporal variation, a planar light, and a mixture of two
/// Gaussians on the reflectance of the vertical slice image.
#[derive(Clone, Debug)]
pub struct Planar(Setup);

impl Planar {
    /// The method for frames of `shape`. With a `roi`, it looks for the glottis only there.
    pub fn new(
        shape: Shape,
        roi: Option<Rect>,
        settings: PlanarSettings,
        level: Level,
    ) -> Result<Self> {
        Setup::new(shape, roi, settings, level).map(Self)
    }
}

/// One block's box, light and reflectance histogram.
#[derive(Debug)]
pub struct PlanarSurvey<P> {
    /// The search for the box.
    pub locator: Locator<P>,
    illumination: Vec<f64>,
    counts: Vec<u32>,
    /// The next frame to count, once the box is known.
    counted: Option<usize>,
    values: Vec<f64>,
    weights: Vec<f64>,
    least_variance: f64,
    rounds: usize,
}

impl<P> PlanarSurvey<P> {
    /// L(y) for each row of the box; empty if no glottis was found.
    pub fn illumination(&self) -> &[f64] {
        &self.illumination
    }
}

/// What [`Planar`] knows of a block.
#[derive(Clone, Debug)]
pub struct PlanarModel<P> {
    location: Option<Location>,
    histogram: Vec<f64>,
    mixture: [Gaussian; 2],
    /// Dividing by L(y) and comparing is one threshold for each row of the box.
    thresholds: Vec<P>,
}

impl<P> PlanarModel<P> {
    /// The densities of the glottis and of everything else, if a glottis was found.
    pub fn mixture(&self) -> Option<[Gaussian; 2]> {
        self.location.map(|_| self.mixture)
    }

    /// Each reflectance bin's share of the slice image, with what is kept of earlier blocks.
    pub fn histogram(&self) -> &[f64] {
        &self.histogram
    }
}

impl Planar {
    /// The recursive update: blends the block's histogram with the last, and starts EM from the
    /// last mixture. Returns false if there is nothing to fit.
    fn start_fit<P>(
        &self,
        survey: &mut PlanarSurvey<P>,
        previous: &PlanarModel<P>,
        next: &mut PlanarModel<P>,
    ) -> bool {
        let kept = if previous.location.is_some() { self.0.settings.history } else { 0.0 };
        let total = survey.counts.iter().map(|&count| f64::from(count)).sum::<f64>();
        survey.values.clear();
        survey.weights.clear();
        for (bin, share) in next.histogram.iter_mut().enumerate() {
            *share = (1.0 - kept) * (f64::from(survey.counts[bin]) / total)
                + kept * previous.histogram[bin];
            if *share < LEAST_SHARE {
                *share = 0.0;
            } else {
                survey.values.push((bin as f64 + 0.5) / BINS_PER_REFLECTANCE);
                survey.weights.push(*share);
            }
        }
        if survey.values.len() < 2 {
            return false;
        }
        let points = Points { values: &survey.values, weights: &survey.weights };
        let mut whole = [Gaussian::default()];
        gmm::start(points, 0.0, &mut whole);
        survey.least_variance = LEAST_VARIANCE * whole[0].variance;
        next.mixture = previous.mixture;
        if kept == 0.0 {
            gmm::start(points, survey.least_variance, &mut next.mixture);
        }
        true
    }
}

impl<P: Pixel> Method<P> for Planar {
    type Survey = PlanarSurvey<P>;
    type Model = PlanarModel<P>;
    type Scratch = Vec<P>;

    fn shape(&self) -> Shape {
        self.0.shape
    }

    fn new_survey(&self, _block_frames: usize) -> Self::Survey {
        PlanarSurvey {
            locator: Locator::new(&self.0),
            illumination: Vec::with_capacity(self.0.shape.rows),
            counts: vec![0; BINS],
            counted: None,
            values: Vec::with_capacity(BINS),
            weights: Vec::with_capacity(BINS),
            least_variance: 0.0,
            rounds: 0,
        }
    }

    fn new_model(&self) -> Self::Model {
        PlanarModel {
            location: None,
            histogram: vec![0.0; BINS],
            mixture: Default::default(),
            thresholds: Vec::with_capacity(self.0.shape.rows),
        }
    }

    fn new_scratch(&self) -> Self::Scratch {
        Vec::new()
    }

    fn surveys(&self, _index: usize, _block_frames: usize) -> bool {
        true
    }

    fn restart(&self, survey: &mut Self::Survey) {
        survey.locator.restart();
        survey.illumination.clear();
        survey.counts.fill(0);
        (survey.counted, survey.rounds) = (None, 0);
    }

    fn survey(
        &self,
        block: Video<'_, P>,
        survey: &mut Self::Survey,
        _: &mut Self::Scratch,
    ) -> Progress {
        let PlanarSurvey { locator, illumination, counts, counted, .. } = survey;
        let (Some(first), Some(location)) = (*counted, locator.location()) else {
            if locator.step(&self.0, block) == Progress::Pending {
                return Progress::Pending;
            }
            if locator.location().is_none_or(|location| location.coherence.is_none()) {
                return Progress::Done;
            }
            illumination.extend(locator.sums.illumination());
            *counted = Some(0);
            return Progress::Pending;
        };
        let frames = step_frames(location.slice(), first, block.len());
        for index in frames.clone() {
            let slice = block.frame(index).grey(self.0.level, location.slice(), &mut locator.grey);
            for (row, light) in illumination.iter().enumerate() {
                let bin = f64::from(slice.row(row)[0].widen()) * BINS_PER_REFLECTANCE / light;
                counts[(bin as u32 as usize).min(BINS - 1)] += 1;
            }
        }
        *counted = Some(frames.end);
        if frames.end < block.len() { Progress::Pending } else { Progress::Done }
    }

    fn join(
        &self,
        _block: Video<'_, P>,
        survey: &mut Self::Survey,
        previous: &Self::Model,
        next: &mut Self::Model,
        _: &mut Self::Scratch,
    ) -> Progress {
        next.location = None;
        if survey.rounds == 0
            && (survey.counted.is_none() || !self.start_fit(survey, previous, next))
        {
            return Progress::Done;
        }
        let points = Points { values: &survey.values, weights: &survey.weights };
        let finished = (0..ROUNDS_PER_STEP).any(|_| {
            survey.rounds += 1;
            gmm::improve(self.0.level, points, survey.least_variance, &mut next.mixture) < TOLERANCE
                || survey.rounds >= MOST_ROUNDS
        });
        if !finished {
            return Progress::Pending;
        }
        if next.mixture[0].mean > next.mixture[1].mean {
            next.mixture.reverse();
        }
        let reflectance = next.mixture[0].crossing(next.mixture[1]);
        let threshold =
            |light: &f64| P::narrow((libm::ceil(reflectance * light) as u32).min(P::MAX.widen()));
        next.thresholds.clear();
        next.thresholds.extend(survey.illumination.iter().map(threshold));
        next.location = survey.locator.location();
        Progress::Done
    }

    fn classify(
        &self,
        model: &Self::Model,
        frame: Frame<'_, P>,
        _age: usize,
        scratch: &mut Self::Scratch,
        mask: &mut Vec<Run>,
    ) -> Verdict {
        mask.clear();
        let level = self.0.level;
        let found = model.location.and_then(|location| {
            Some(location.segment(
                level,
                location.view(level, frame, scratch)?,
                &model.thresholds,
                mask,
            ))
        });
        found.unwrap_or(Verdict::NOT_FOUND)
    }
}
