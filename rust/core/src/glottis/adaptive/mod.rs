//! The default method. Two small networks, trained on simulated scenes alone, say where the
//! glottis is, and one rule says exactly where its edge lies.
//!
//! ```text
//! a search:  finder -> poses -> outliner -> the best pose
//! a block:   search -> key frames -> outliner -> edge rule -> model
//! a frame:   the keys that it resembles, or a search of its own -> thresholds -> mask
//! ```

mod classify;
mod confidence;
mod constants;
mod edge;
mod finder;
mod keys;
mod mask;
mod model;
mod outline;
mod outliner;
mod overview;
mod patch;
mod peak;
mod pose;
mod scratch;
mod search;
mod sums;
mod survey;
pub mod weights;
mod zone;

use alloc::vec::Vec;

use super::{Method, Progress, Verdict};
use crate::kernels::network::Network;
use crate::{Error, Frame, Level, Pixel, Rect, Result, Run, Shape, Video};
pub use constants::CONSTANTS;
use constants::*;
pub use model::Model;
use overview::Overview;
pub use scratch::Scratch;
pub use survey::Survey;
use survey::sampled_frames;

/// What a user may set. Everything else is measured from the recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AdaptiveSettings {
    /// Where the edge lies between the glottis's floor (0) and the folds (1), from 0.15 to 0.75.
    /// A higher level gives wider masks.
    pub edge_level: f64,
    /// How readily a faint or tiny dark patch counts as open, from 0.01 to 100.
    pub sensitivity: f64,
}

impl Default for AdaptiveSettings {
    fn default() -> Self {
        Self { edge_level: 0.5, sensitivity: 1.0 }
    }
}

/// The default method, set up for frames of one shape.
#[derive(Clone, Copy, Debug)]
pub struct Adaptive {
    shape: Shape,
    /// The user's box, or else the whole frame.
    bounds: Rect,
    is_boxed: bool,
    settings: AdaptiveSettings,
    level: Level,
    overview: Overview,
    finder: Network<'static>,
    outliner: Network<'static>,
}

impl Adaptive {
    /// Looks for the glottis inside `roi`, or else in the whole frame.
    pub fn new(
        shape: Shape,
        roi: Option<Rect>,
        settings: AdaptiveSettings,
        level: Level,
    ) -> Result<Self> {
        let bounds = shape.check(roi.unwrap_or(shape.whole()))?;
        if shape.rows.max(shape.columns) > 16_384 {
            return Err(Error::Invalid("a frame may have at most 16,384 rows and columns"));
        }
        if !(0.15..=0.75).contains(&settings.edge_level) {
            return Err(Error::Invalid("edge_level must be from 0.15 to 0.75"));
        }
        if !(0.01..=100.0).contains(&settings.sensitivity) {
            return Err(Error::Invalid("sensitivity must be from 0.01 to 100"));
        }
        Ok(Self {
            shape,
            bounds,
            is_boxed: roi.is_some(),
            settings,
            level,
            overview: Overview::new(bounds, shape),
            finder: Network::new(weights::FINDER)?,
            outliner: Network::new(weights::OUTLINER)?,
        })
    }

    fn least_score(&self) -> f32 {
        LEAST_SCORE - if self.is_boxed { BOX_TRUST } else { 0.0 }
    }
}

impl<P: Pixel> Method<P> for Adaptive {
    type Survey = Survey;
    type Model = Model;
    type Scratch = Scratch<P>;

    const FEWEST_FRAMES: usize = 1;

    fn shape(&self) -> Shape {
        self.shape
    }

    fn new_survey(&self, _block_frames: usize) -> Survey {
        Survey::new(self)
    }

    fn new_model(&self) -> Model {
        Model::new()
    }

    fn new_scratch(&self) -> Scratch<P> {
        Scratch::new(self)
    }

    fn surveys(&self, index: usize, block_frames: usize) -> bool {
        sampled_frames(block_frames).any(|sampled| sampled == index)
    }

    fn restart(&self, survey: &mut Survey) {
        survey.restart();
    }

    fn survey(
        &self,
        block: Video<'_, P>,
        survey: &mut Survey,
        scratch: &mut Scratch<P>,
    ) -> Progress {
        survey.advance(self, block, scratch)
    }

    fn join(
        &self,
        block: Video<'_, P>,
        survey: &mut Survey,
        previous: &Model,
        next: &mut Model,
        scratch: &mut Scratch<P>,
    ) -> Progress {
        next.join(self, block.frame(0), previous, &survey.seen, scratch);
        Progress::Done
    }

    fn classify(
        &self,
        model: &Model,
        frame: Frame<'_, P>,
        _age: usize,
        scratch: &mut Scratch<P>,
        mask: &mut Vec<Run>,
    ) -> Verdict {
        mask.clear();
        classify::classify(self, model, frame, scratch, mask).unwrap_or(Verdict::NOT_FOUND)
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::glottis::segment;

    const SHAPE: Shape = Shape::new(90, 77);

    /// A dark diamond on graded tissue, whose half-width follows `frame`.
    fn is_open(frame: usize, along: usize, across: usize) -> bool {
        let half_width = [0, 2, 4, 6, 4, 2, 0, 0][frame % 8];
        25 * across.abs_diff(40) < half_width * 25usize.saturating_sub(along.abs_diff(40))
    }

    fn errors<P: Pixel>(level: Level, sideways: bool) -> Vec<Option<i64>> {
        let open = |frame, pixel: usize| {
            let (row, column) = (pixel / SHAPE.columns, pixel % SHAPE.columns);
            if sideways { is_open(frame, column, row) } else { is_open(frame, row, column) }
        };
        let level_at = |index: usize| {
            let (frame, pixel) = (index / SHAPE.pixels(), index % SHAPE.pixels());
            let tissue = 150 + (pixel / SHAPE.columns) as u32 / 2;
            P::narrow(if open(frame, pixel) { 20 } else { tissue } << (P::BITS / 4 - 2))
        };
        let pixels: Vec<P> = (0..24 * SHAPE.pixels()).map(level_at).collect();
        let method = Adaptive::new(SHAPE, None, AdaptiveSettings::default(), level).unwrap();
        let mut errors = Vec::new();
        segment(&method, Video::new(&pixels, SHAPE).unwrap(), |decision| {
            let truth = (0..SHAPE.pixels()).filter(|&pixel| open(errors.len(), pixel)).count();
            errors.push(decision.area().map(|area| i64::from(area) - truth as i64));
        })
        .unwrap();
        errors
    }

    #[test]
    fn a_diamond_is_measured_alike_at_every_level() {
        for sideways in [false, true] {
            let best = errors::<u8>(crate::simd::best(), sideways);
            assert!(
                best.iter().all(|error| error.is_some_and(|error| error.abs() <= 8)),
                "{best:?}"
            );
            for (_, level) in crate::simd::available() {
                assert_eq!(errors::<u8>(level, sideways), best);
                assert_eq!(errors::<u16>(level, sideways), best);
            }
        }
    }
}
