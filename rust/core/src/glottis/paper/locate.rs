//! Steps 1 to 12, which both methods share: the box around the glottis, and the slice through it.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::region::Regions;
use super::slice::{SliceSums, step_frames};
use super::{PlanarSettings, contrast};
use crate::glottis::{Progress, Verdict};
use crate::kernels::median::Median;
use crate::kernels::runs::push_below;
use crate::kernels::variation::{Curve, Variation};
use crate::{Error, Frame, Image, Level, Pixel, Rect, Result, Run, Shape, Video};

/// The pixels that one step filters, times the pixels of the median's window.
const MEDIAN_STEP: usize = 81 << 11;
/// The pixels that one step compares with the threshold.
const CUT_STEP: usize = 1 << 17;

/// The checked arguments of either method.
#[derive(Clone, Debug)]
pub struct Setup {
    pub shape: Shape,
    pub settings: PlanarSettings,
    pub level: Level,
    roi: Option<Rect>,
    median: Median<u32>,
}

impl Setup {
    pub fn new(
        shape: Shape,
        roi: Option<Rect>,
        settings: PlanarSettings,
        level: Level,
    ) -> Result<Self> {
        let PlanarSettings { k, median_size, history, .. } = settings;
        let sides = 1..=usize::from(u16::MAX);
        let rules = [
            (
                sides.contains(&shape.rows) && sides.contains(&shape.columns),
                "a frame must have 1 to 65,535 rows and columns",
            ),
            ((0.0..=10.0).contains(&k), "k must be from 0 to 10"),
            (median_size % 2 == 1 && median_size <= 31, "median_size must be odd, from 1 to 31"),
            ((0.0..1.0).contains(&history), "history must be at least 0 and below 1"),
        ];
        if let Some((_, rule)) = rules.into_iter().find(|(kept, _)| !kept) {
            return Err(Error::Invalid(rule));
        }
        let roi = roi.map(|roi| shape.check(roi)).transpose()?;
        let median = Median::new(Shape::new(median_size, median_size))?;
        Ok(Self { shape, settings, level, roi, median })
    }

    /// Where the variation is measured.
    fn view(&self) -> Rect {
        self.roi.unwrap_or(self.shape.whole())
    }
}

/// Where a block's glottis is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    /// The mask of eq. 6.
    pub rect: Rect,
    /// How alike neighbouring rows of the slice change, from 0 to 1; `None` if it shows no motion.
    pub coherence: Option<f32>,
    /// The mean of the slice image.
    mean: u32,
}

impl Location {
    /// The vertical slice: the box's middle column.
    pub fn slice(self) -> Rect {
        let left = self.rect.left.midpoint(self.rect.right - 1);
        Rect { left, right: left + 1, ..self.rect }
    }

    /// The box of `frame`, unless the block is motionless or the frame is blank or unlit.
    pub(super) fn view<'a, P: Pixel>(
        self,
        level: Level,
        frame: Frame<'a, P>,
        grey: &'a mut Vec<P>,
    ) -> Option<Image<'a, P>> {
        self.coherence?;
        let top = self.rect.top.midpoint(self.rect.bottom);
        let across = Rect { top, bottom: top + 1, ..frame.shape().whole() };
        let row = frame.grey(level, across, grey).row(0);
        let (darkest, brightest) = dispatch!(level, _simd => {
            row.iter().fold((P::MAX, P::default()), |(low, high), &pixel| (low.min(pixel), high.max(pixel)))
        });
        (darkest < brightest && 2 * brightest.widen() >= self.mean)
            .then(|| frame.grey(level, self.rect, grey))
    }

    /// Eq. 10: appends the pixels of `view` that lie below their row's threshold.
    pub(super) fn segment<P: Pixel>(
        self,
        level: Level,
        view: Image<'_, P>,
        thresholds: &[P],
        mask: &mut Vec<Run>,
    ) -> Verdict {
        let Rect { top, left, .. } = self.rect;
        dispatch!(level, simd => {
            for (row, &threshold) in thresholds.iter().enumerate() {
                push_below(simd, view.row(row), threshold, top + row, left, mask);
            }
        });
        Verdict::found(mask, self.coherence.unwrap_or(0.0))
    }
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Contrast,
    Variation,
    Median { row: usize },
    Cut { row: usize },
    Choose,
    Slice { location: Location, frame: usize },
    Done(Option<Location>),
}

/// The search of one block for its glottis.
#[derive(Debug)]
pub struct Locator<P> {
    stage: Stage,
    sample: Vec<P>,
    curve: Option<Curve>,
    summing: Variation<P>,
    variation: Vec<u32>,
    median: Median<u32>,
    filtered: Vec<u32>,
    threshold: f64,
    regions: Regions,
    pub(super) sums: SliceSums,
    pub(super) grey: Vec<P>,
}

impl<P: Pixel> Locator<P> {
    pub(super) fn new(setup: &Setup) -> Self {
        let shape = setup.view().shape();
        Self {
            stage: Stage::Contrast,
            sample: contrast::new_sample(setup.shape),
            curve: None,
            summing: Variation::default(),
            variation: vec![0; shape.pixels()],
            median: setup.median.clone(),
            filtered: vec![0; shape.pixels()],
            threshold: 0.0,
            regions: Regions::new(shape),
            sums: SliceSums::with_capacity(shape.rows),
            grey: Vec::new(),
        }
    }

    /// The variation of eq. 1 inside the user's box, or else the whole frame, row after row.
    pub fn variation(&self) -> &[u32] {
        &self.variation
    }

    /// The same after the median filter.
    pub fn filtered(&self) -> &[u32] {
        &self.filtered
    }

    /// Where the filtered variation was cut.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// What the finished search found.
    pub fn location(&self) -> Option<Location> {
        if let Stage::Done(location) = self.stage { location } else { None }
    }

    pub(super) fn restart(&mut self) {
        self.stage = Stage::Contrast;
        self.summing.restart();
        self.regions.restart();
    }

    pub(super) fn step(&mut self, setup: &Setup, block: Video<'_, P>) -> Progress {
        // Only a block of the wrong shape or of one frame fails, and it shows no glottis.
        self.stage = self.next_stage(setup, block).unwrap_or(Stage::Done(None));
        if let Stage::Done(_) = self.stage { Progress::Done } else { Progress::Pending }
    }

    fn next_stage(&mut self, setup: &Setup, block: Video<'_, P>) -> Result<Stage> {
        let (level, settings, view) = (setup.level, setup.settings, setup.view());
        let shape = view.shape();
        if block.shape() != setup.shape {
            return Err(Error::Shape { expected: setup.shape, found: block.shape() });
        }
        Ok(match self.stage {
            Stage::Contrast => {
                self.curve = (settings.contrast_transform && !block.is_empty())
                    .then(|| contrast::curve(level, block, &mut self.sample, &mut self.grey));
                Stage::Variation
            }
            Stage::Variation => {
                let more = self.summing.step(
                    level,
                    block,
                    view,
                    self.curve.as_ref(),
                    &mut self.variation,
                )?;
                if more { Stage::Variation } else { Stage::Median { row: 0 } }
            }
            Stage::Median { row } => {
                let rows =
                    MEDIAN_STEP.div_ceil(settings.median_size.pow(2).max(16) * shape.columns);
                let end = shape.rows.min(row + rows.next_multiple_of(self.median.rows_at_once()));
                let out = &mut self.filtered[row * shape.columns..end * shape.columns];
                self.median.filter_rows(level, Image::new(&self.variation, shape)?, row, out)?;
                self.regions.note_maxima(level, Image::new(&self.filtered, shape)?, row..end);
                if end < shape.rows {
                    return Ok(Stage::Median { row: end });
                }
                self.threshold = self.regions.threshold(settings.k);
                if setup.roi.is_some() {
                    // In a tight box most maxima lie in the glottis, and μ + kσ above all of them.
                    self.threshold = self.threshold.min(f64::from(self.regions.peak()) / 2.0);
                }
                Stage::Cut { row: 0 }
            }
            Stage::Cut { row } => {
                let end = shape.rows.min(row + CUT_STEP.div_ceil(shape.columns));
                self.regions.cut(
                    level,
                    Image::new(&self.filtered, shape)?,
                    row..end,
                    self.threshold,
                );
                if end < shape.rows { Stage::Cut { row: end } } else { Stage::Choose }
            }
            Stage::Choose => {
                let Some(found) = self.regions.most_active(Image::new(&self.filtered, shape)?)
                else {
                    return Ok(Stage::Done(None));
                };
                let rect = Rect {
                    top: view.top + found.top,
                    left: view.left + found.left,
                    bottom: view.top + found.bottom,
                    right: view.left + found.right,
                };
                self.sums.restart(rect.shape().rows);
                Stage::Slice { location: Location { rect, coherence: None, mean: 0 }, frame: 0 }
            }
            Stage::Slice { location, frame } => {
                let frames = step_frames(location.slice(), frame, block.len());
                for index in frames.clone() {
                    self.sums.add(level, block.frame(index), location.slice(), &mut self.grey);
                }
                if frames.end < block.len() {
                    return Ok(Stage::Slice { location, frame: frames.end });
                }
                let coherence = self.sums.coherence().map(|coherence| coherence as f32);
                if coherence.is_none() && self.regions.threshold(settings.k) > self.threshold {
                    // In a loose box the lowered cut can lie under the noise, and the slice then
                    // misses the glottis.
                    self.threshold = self.regions.threshold(settings.k);
                    return Ok(Stage::Cut { row: 0 });
                }
                Stage::Done(Some(Location { coherence, mean: self.sums.mean() as u32, ..location }))
            }
            done @ Stage::Done(_) => done,
        })
    }
}
