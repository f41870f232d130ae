//! The default method. It keeps the three stages of Koç and Çiloğlu's method (locate, model the
//! light, classify) and makes each independent of the glottis's direction and size.
//!
//! ```text
//! a block:  samples -> darkness -> region -> locate -> outline -> levels -> model
//! a frame:  scene -> patch -> reflectance -> parts -> mask
//! ```

mod axis;
mod constants;
mod darkness;
mod grid;
mod levels;
mod locate;
mod model;
mod numbers;
mod outline;
mod parts;
mod patch;
mod ramp;
mod reading;
mod reflectance;
mod region;
mod samples;
mod scene;
mod survey;

use alloc::vec::Vec;

use super::{Method, Progress, Verdict};
use crate::{Error, Frame, Level, Pixel, Rect, Result, Run, Shape, Video};
use constants::*;
use grid::Grid;
pub use model::Model;
use parts::Parts;
use patch::{Patch, Room};
use ramp::Levels;
use reflectance::Reflectance;
use samples::sampled_frames;
pub use survey::Survey;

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
    boxed: bool,
    settings: AdaptiveSettings,
    level: Level,
    grid: Grid,
    room: Room,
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
            boxed: roi.is_some(),
            settings,
            level,
            grid: Grid::new(shape),
            room: Room::for_frames(shape),
        })
    }
}

/// The memory in which the adaptive method classifies a frame.
pub struct Scratch<P> {
    reflectance: Reflectance<P>,
    parts: Parts,
}

impl<P: Pixel> Scratch<P> {
    fn new(method: &Adaptive) -> Self {
        Self { reflectance: Reflectance::new(method.room), parts: Parts::new(method.room) }
    }

    /// Finds the glottis in the patch just read, as [`Parts::find`] does.
    fn segment(
        &mut self,
        level: Level,
        patch: &Patch,
        weights: (Grid, &[u8]),
        settings: AdaptiveSettings,
    ) -> Option<f32> {
        self.reflectance.find_tissue(level, patch);
        self.reflectance.find_threshold(level, patch, settings.edge_level);
        self.parts.find(level, patch, &self.reflectance, weights, settings.sensitivity)
    }
}

impl<P: Pixel> Method<P> for Adaptive {
    type Survey = Survey<P>;
    type Model = Model;
    type Scratch = Scratch<P>;

    fn shape(&self) -> Shape {
        self.shape
    }

    fn new_survey(&self, block_frames: usize) -> Survey<P> {
        Survey::new(self, block_frames)
    }

    fn new_model(&self) -> Model {
        Model::new(self)
    }

    fn new_scratch(&self) -> Scratch<P> {
        Scratch::new(self)
    }

    fn surveys(&self, index: usize, block_frames: usize) -> bool {
        sampled_frames(block_frames).any(|sampled| sampled == index)
    }

    fn restart(&self, survey: &mut Survey<P>) {
        survey.restart();
    }

    fn survey(&self, block: Video<'_, P>, survey: &mut Survey<P>) -> Progress {
        survey.advance(self, block)
    }

    fn join(
        &self,
        _block: Video<'_, P>,
        survey: &mut Survey<P>,
        previous: &Model,
        next: &mut Model,
    ) -> Progress {
        next.join(self, previous, &survey.seen);
        Progress::Done
    }

    fn classify(
        &self,
        model: &Model,
        frame: Frame<'_, P>,
        age: usize,
        scratch: &mut Scratch<P>,
        mask: &mut Vec<Run>,
    ) -> Verdict {
        mask.clear();
        let (Some(glottis), Some(patch)) = (&model.glottis, &model.patch) else {
            return Verdict::NOT_FOUND;
        };
        frame.warm(patch.extent(self.shape));
        let likeness = model.scene.compare(self.level, frame, &mut scratch.reflectance.reader.grey);
        if likeness.mismatch > OPEN_MISMATCH as f32 {
            return Verdict::NOT_FOUND;
        }
        let patch = &patch.moved(likeness.shift);
        // Small changes in the light may be the larynx's own doing, so only the excess is undone.
        let exposure = f64::from(likeness.exposure);
        let excess = exposure / exposure.clamp(1.0 / EXPOSURE_SLACK, EXPOSURE_SLACK);
        let Levels { floor, tissue } = model.levels(glottis.levels, age);
        let levels = Levels { floor: floor * excess, tissue: tissue * excess };
        scratch.reflectance.read(self.level, patch, frame, levels.ramp());

        let Some(clarity) =
            scratch.segment(self.level, patch, (self.grid, &model.weights), self.settings)
        else {
            return Verdict::NOT_FOUND;
        };
        if scratch.parts.runs.is_empty() && likeness.mismatch > 1.0 {
            return Verdict::NOT_FOUND;
        }
        scratch.parts.write(self.level, patch, &mut scratch.reflectance, mask);
        // Each factor is a half where its test would just have gone the other way.
        let strength = glottis.sighting.strength as f32;
        let decision = clarity.max(1.0) / (1.0 + clarity);
        Verdict::found(mask, strength / (1.0 + strength) * decision / (1.0 + likeness.mismatch))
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
