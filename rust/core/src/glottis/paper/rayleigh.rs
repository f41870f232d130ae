//! The paper's baseline: two Rayleigh densities fitted to each masked frame, and Bayes's rule.

use alloc::vec::Vec;

use super::contrast::bits_past_a_byte;
use super::locate::Setup;
use super::{Location, Locator, PlanarSettings};
use crate::glottis::{Method, Progress, Verdict};
use crate::{Frame, Image, Level, Pixel, Rect, Result, Run, Shape, Video};

const BINS: usize = 256;
const TOLERANCE: f64 = 1e-3;
const MOST_ROUNDS: usize = 100;

/// A threshold on each frame's intensities, inside the box that [`Planar`](super::Planar) finds.
#[derive(Clone, Debug)]
pub struct Rayleigh(Setup);

impl Rayleigh {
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

impl<P: Pixel> Method<P> for Rayleigh {
    type Survey = Locator<P>;
    type Model = Option<Location>;
    /// The box in grey, and its rows' thresholds.
    type Scratch = (Vec<P>, Vec<P>);

    fn shape(&self) -> Shape {
        self.0.shape
    }

    fn new_survey(&self, _block_frames: usize) -> Self::Survey {
        Locator::new(&self.0)
    }

    fn new_model(&self) -> Self::Model {
        None
    }

    fn new_scratch(&self) -> Self::Scratch {
        (Vec::new(), Vec::with_capacity(self.0.shape.rows))
    }

    fn surveys(&self, _index: usize, _block_frames: usize) -> bool {
        true
    }

    fn restart(&self, survey: &mut Self::Survey) {
        survey.restart();
    }

    fn survey(
        &self,
        block: Video<'_, P>,
        survey: &mut Self::Survey,
        _: &mut Self::Scratch,
    ) -> Progress {
        survey.step(&self.0, block)
    }

    fn join(
        &self,
        _block: Video<'_, P>,
        survey: &mut Self::Survey,
        _previous: &Self::Model,
        next: &mut Self::Model,
        _: &mut Self::Scratch,
    ) -> Progress {
        *next = survey.location();
        Progress::Done
    }

    fn classify(
        &self,
        model: &Self::Model,
        frame: Frame<'_, P>,
        _age: usize,
        (grey, thresholds): &mut Self::Scratch,
        mask: &mut Vec<Run>,
    ) -> Verdict {
        mask.clear();
        let found = model.and_then(|location| {
            let view = location.view(self.0.level, frame, grey)?;
            thresholds.clear();
            thresholds.resize(view.shape().rows, threshold(view));
            Some(location.segment(self.0.level, view, thresholds, mask))
        });
        found.unwrap_or(Verdict::NOT_FOUND)
    }
}

/// The lowest level at which the brighter density is the likelier.
fn threshold<P: Pixel>(view: Image<'_, P>) -> P {
    let rows = || (0..view.shape().rows).map(|row| view.row(row));
    let shift = bits_past_a_byte(rows().flatten().fold(0, |bits, pixel| bits | pixel.widen()));
    let mut counts = [0; BINS];
    for pixel in rows().flatten() {
        counts[(pixel.widen() >> shift) as usize % BINS] += 1;
    }
    P::narrow((dark_bins(&counts) << shift).min(P::MAX.widen()))
}

/// One density, x / σ² exp(-x² / 2σ²), as the sums that EM makes it from.
#[derive(Clone, Copy, Default)]
struct Density {
    pixels: f64,
    /// The sum of x² / 2.
    energy: f64,
}

impl Density {
    fn add(&mut self, pixels: f64, energy: f64) {
        self.pixels += pixels;
        self.energy += pixels * energy;
    }

    /// 1 / σ².
    fn rate(self) -> f64 {
        self.pixels / self.energy
    }
}

/// How many bins the darker density wins.
fn dark_bins(counts: &[u32; BINS]) -> u32 {
    let energy = |bin: usize| (bin as f64 + 0.5) * (bin as f64 + 0.5) / 2.0;
    let bins = || {
        counts
            .iter()
            .enumerate()
            .filter(|(_, count)| **count > 0)
            .map(|(bin, &count)| (bin, f64::from(count)))
    };
    let (pixels, sum) = bins()
        .fold((0.0, 0.0), |(pixels, sum), (bin, count)| (pixels + count, sum + count * bin as f64));
    let mut parts = [Density::default(); 2];
    for (bin, count) in bins() {
        parts[usize::from(bin as f64 * pixels > sum)].add(count, energy(bin));
    }
    if parts[1].pixels == 0.0 {
        return 0;
    }
    // The log odds of the darker density are a line in x² / 2.
    let line = |[dark, bright]: [Density; 2]| {
        let odds = dark.pixels * dark.rate() / (bright.pixels * bright.rate());
        (libm::log(odds), dark.rate() - bright.rate())
    };
    for _ in 0..MOST_ROUNDS {
        let (before, (odds, slope)) = (parts, line(parts));
        parts = Default::default();
        for (bin, count) in bins() {
            let dark = count / (1.0 + libm::exp(slope * energy(bin) - odds));
            parts[0].add(dark, energy(bin));
            parts[1].add(count - dark, energy(bin));
        }
        if (0..2).all(|part| (parts[part].rate() / before[part].rate() - 1.0).abs() < TOLERANCE) {
            break;
        }
    }
    let (odds, slope) = line(parts);
    (0..BINS).take_while(|&bin| odds > slope * energy(bin)).count() as u32
}
