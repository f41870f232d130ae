//! The survey of a block, as a sequence of short steps: locate the glottis on cells, outline it
//! roughly to learn its axis and size, then measure its noise and levels in the final patch.

use alloc::vec::Vec;

use super::axis::{Axis, Zone};
use super::constants::*;
use super::levels::Gauge;
use super::locate::Locator;
use super::model::{Glottis, Model};
use super::numbers::whole;
use super::outline::Outline;
use super::patch::{Patch, Size};
use super::ramp::Levels;
use super::region::weight_of;
use super::samples::{Light, SAMPLES, Samples, sampled_frames};
use super::{Adaptive, AdaptiveSettings, Scratch};
use crate::glottis::Progress;
use crate::{Pixel, Rect, Video};

/// The most samples that are read for the search's levels, and for each later pass.
const SEARCH_GAUGE_SAMPLES: usize = 11;
const PATCH_SAMPLES: usize = 16;
/// The most rough searches.
const SEARCHES: usize = 3;

/// What a step does. A number is the sample to work on, or its rank by openness. Stepping through
/// the ranks in strides sees every phase of the cycle at a part of the cost.
#[derive(Clone, Copy)]
enum Step {
    Shrink(usize),
    Locate,
    PlanSearch,
    GaugeSearch(usize),
    Outline(usize),
    PlanPatch,
    RememberScene,
    MeasureNoise,
    Gauge(usize),
    Done,
}

/// The adaptive method's work on one block.
pub struct Survey<P> {
    step: Step,
    samples: Samples<P>,
    locator: Locator,
    gauge: Gauge,
    outline: Outline,
    scratch: Scratch<P>,
    /// The frames in which a rough mask was found.
    open_frames: Vec<usize>,
    /// What is known so far, and the patch in use.
    glottis: Glottis,
    patch: Patch,
    /// The rough searches so far.
    searches: usize,
    /// The result, which owes nothing to other blocks.
    pub(super) seen: Model,
}

impl<P: Pixel> Survey<P> {
    pub(super) fn new(method: &Adaptive, block_frames: usize) -> Self {
        Self {
            step: Step::Shrink(0),
            samples: Samples::new(method.grid, block_frames),
            locator: Locator::new(method.grid),
            gauge: Gauge::new(method.room),
            outline: Outline::new(method.grid),
            scratch: Scratch::new(method),
            open_frames: Vec::with_capacity(SAMPLES),
            glottis: Glottis::default(),
            patch: Patch::default(),
            searches: 0,
            seen: Model::new(method),
        }
    }

    pub(super) fn restart(&mut self) {
        self.step = Step::Shrink(0);
        self.samples.clear();
        self.seen.glottis = None;
    }

    pub(super) fn advance(&mut self, method: &Adaptive, block: Video<'_, P>) -> Progress {
        self.step = self.take_step(method, block).unwrap_or(Step::Done);
        if matches!(self.step, Step::Done) { Progress::Done } else { Progress::Pending }
    }

    /// Returns the next step, or nothing once it is clear that there is no glottis.
    fn take_step(&mut self, method: &Adaptive, block: Video<'_, P>) -> Option<Step> {
        let (level, count) = (method.level, self.samples.len());
        Some(match self.step {
            Step::Shrink(_) if method.grid.shape.rows.min(method.grid.shape.columns) < 3 => {
                return None;
            }
            Step::Shrink(sample) => match sampled_frames(block.len()).nth(sample) {
                Some(index) => {
                    let grey = &mut self.scratch.reflectance.reader.grey;
                    self.samples.take(level, block.frame(index), index, grey);
                    Step::Shrink(sample + 1)
                }
                None => {
                    self.samples.drop_empty();
                    self.locator.restart(&self.samples);
                    (self.samples.len() > 0).then_some(Step::Locate)?
                }
            },
            Step::Locate => match self.locator.advance(method, &self.samples) {
                Progress::Pending => Step::Locate,
                Progress::Done => Step::PlanSearch,
            },
            Step::PlanSearch => {
                self.glottis.sighting = self.locator.sighting?;
                self.plan_search(method)?;
                Step::GaugeSearch(0)
            }
            Step::GaugeSearch(rank) if rank < count => {
                self.gauge_sample(method, block, rank);
                Step::GaugeSearch(rank + count.div_ceil(SEARCH_GAUGE_SAMPLES))
            }
            Step::GaugeSearch(_) => {
                self.read_gauge()?;
                self.outline.restart();
                self.open_frames.clear();
                Step::Outline(0)
            }
            Step::Outline(rank) if rank < count => {
                self.outline_sample(method, block, rank);
                Step::Outline(next_rank(rank, count))
            }
            Step::Outline(_) => Step::PlanPatch,
            Step::PlanPatch => {
                let expected = self.patch.size.length;
                self.plan_patch(method)?;
                let Glottis { axis, zone, size, .. } = self.glottis;
                // Of a glottis wide open, only the tip may have been active.
                if size.length > OUTGROWN * expected && self.searches < SEARCHES {
                    self.search(method, axis, zone, size.length)?;
                    return Some(Step::GaugeSearch(0));
                }
                if self.glottis.sighting.vibrating {
                    // A picture that only moves can pass for vibration on cells, but its masks keep their area.
                    let swing = (self.outline.swing() / FULL_SWING).min(1.0);
                    self.glottis.sighting.strength *= (swing * swing).max(LEAST_SWING_CUE);
                    if self.glottis.sighting.strength <= 1.0 {
                        self.locator.try_shape();
                        return Some(Step::Locate);
                    }
                }
                Step::RememberScene
            }
            Step::RememberScene => {
                for &frame in &self.open_frames {
                    let grey = &mut self.scratch.reflectance.reader.grey;
                    self.seen.scene.add(level, block.frame(frame), grey);
                }
                Step::MeasureNoise
            }
            Step::MeasureNoise => {
                self.read(method, block, count - 1);
                self.glottis.size.noise = self.scratch.reflectance.noise(&self.patch);
                self.patch.size = self.glottis.size;
                self.gauge.restart(
                    &self.patch,
                    method.grid,
                    &self.seen.weights,
                    weight_of(CORE - WEIGHT_FROM),
                );
                Step::Gauge(0)
            }
            Step::Gauge(rank) if rank < count => {
                self.gauge_sample(method, block, rank);
                Step::Gauge(next_rank(rank, count))
            }
            Step::Gauge(_) => {
                self.read_gauge()?;
                self.seen.glottis = Some(self.glottis);
                Step::Done
            }
            Step::Done => Step::Done,
        })
    }

    /// Starts the search on the region, whose length is all that is known of the size.
    fn plan_search(&mut self, method: &Adaptive) -> Option<()> {
        let region = &mut self.locator.region;
        let axis = Axis::of(region.ridges(), REGION_BIAS);
        let length_of = |zone: Zone| {
            f64::from(zone.bottom - zone.top - 1) * axis.stretch() + method.grid.cell() as f64
        };
        let zone = axis.zone_of(region.pixels());
        let line = zone.grown(whole(OTHER_REACH * length_of(zone)), 0);
        region.adopt(|pixel| line.holds(axis.sheared(pixel)));
        let zone = axis.zone_of(region.pixels());
        // Until they are measured, the floor is taken for black and the folds for white.
        let Light { black, white, .. } = self.samples.light();
        self.glottis.levels = Levels { floor: black, tissue: white };
        self.searches = 0;
        self.search(method, axis, zone, length_of(zone))
    }

    /// Lays a generous patch over `zone`.
    fn search(&mut self, method: &Adaptive, axis: Axis, zone: Zone, length: f64) -> Option<()> {
        let (grid, region) = (method.grid, &self.locator.region);
        let cell = grid.cell() as f64;
        self.searches += 1;
        let zone = zone.grown(whole(SEARCH_ALONG * length), whole(SEARCH_ACROSS * length + cell));
        let size = Size { length, width: SEARCH_WIDTH * length, noise: SEARCH_NOISE };
        self.patch =
            Patch::new(axis, zone, size, SEARCH_GAP * length + cell, method.bounds, method.room)?;
        let core = weight_of(CORE);
        self.gauge.restart(&self.patch, grid, &region.weights, core);
        for (weight, &active) in self.seen.weights.iter_mut().zip(&region.weights) {
            *weight = active.saturating_sub(core).saturating_mul(2);
        }
        Some(())
    }

    fn read(&mut self, method: &Adaptive, block: Video<'_, P>, rank: usize) -> usize {
        let frame = self.samples.frame(self.locator.order[rank]);
        let ramp = self.glottis.levels.ramp();
        self.scratch.reflectance.read(method.level, &self.patch, block.frame(frame), ramp);
        frame
    }

    fn gauge_sample(&mut self, method: &Adaptive, block: Video<'_, P>, rank: usize) {
        self.read(method, block, rank);
        self.scratch.reflectance.find_tissue(method.level, &self.patch);
        self.gauge.add(&self.patch, &self.scratch.reflectance);
    }

    fn read_gauge(&mut self) -> Option<()> {
        let Glottis { levels, sighting, .. } = self.glottis;
        self.glottis.levels = self.gauge.levels(levels, sighting.vibrating)?;
        Some(())
    }

    fn outline_sample(&mut self, method: &Adaptive, block: Video<'_, P>, rank: usize) {
        let frame = self.read(method, block, rank);
        let weights = (method.grid, &self.seen.weights[..]);
        let rough =
            AdaptiveSettings { edge_level: SEARCH_EDGE_LEVEL, sensitivity: SEARCH_SENSITIVITY };
        let found = self.scratch.segment(method.level, &self.patch, weights, rough);
        let mask = found.map_or(&[][..], |_| &self.scratch.parts.runs);
        self.outline.add(&self.patch, mask);
        if !mask.is_empty() {
            self.open_frames.push(frame);
        }
    }

    /// Fits the final patch to the rough masks, unless they show only the edge of something.
    fn plan_patch(&mut self, method: &Adaptive) -> Option<()> {
        let (grid, active) = (method.grid, &self.locator.region.weights);
        let (rows, width) = self.outline.extent()?;
        let length = (rows * self.patch.axis.stretch()).max(5.0 * grid.cell() as f64);
        let frame_rows = self.patch.axis.turn((method.shape.rows, method.shape.columns)).0 as f64;
        if rows > EDGE_SPAN * frame_rows && rows > EDGE_SLENDER * width && !method.boxed {
            return None;
        }
        let columns = grid.map().columns;
        let visited = self.outline.open_in(VISITED).zip(active).enumerate();
        let pixels = visited
            .filter(|&(_, (open, &active))| open || active > 0)
            .map(|(cell, _)| grid.centre(cell / columns, cell % columns));
        let glottis = &mut self.glottis;
        glottis.axis = Axis::of(self.outline.spread, OUTLINE_BIAS);
        glottis.size = Size { length, width, noise: 0.0 };
        let margin = |pixels: f64| whole(pixels) + grid.cell();
        glottis.zone = glottis
            .axis
            .zone_of(pixels.clone())
            .grown(margin(ZONE_ALONG * length), margin(ZONE_ACROSS * width));
        self.patch = glottis.patch(method)?;

        let around = Axis::default()
            .zone_of(pixels)
            .grown(whole(length * SCENE_ALONG), whole(length * SCENE_ACROSS));
        let [top, left] = [around.top, around.left].map(|edge| edge.max(0) as usize);
        let (bottom, right) = (
            (around.bottom as usize).min(method.shape.rows),
            (around.right as usize).min(method.shape.columns),
        );
        let opens = |pixel| self.outline.ever_open(grid.index(pixel));
        self.seen.scene.restart(Rect { top, left, bottom, right }, glottis.levels, opens);

        // A gap that never closes is not active, but is open in many masks.
        let (from, unseen_from) = (weight_of(WEIGHT_FROM), weight_of(UNSEEN_FROM));
        let open = self.outline.open_in(LASTING).zip(self.outline.open_in(0.0));
        for ((weight, &active), (lasting, seen)) in
            self.seen.weights.iter_mut().zip(active).zip(open)
        {
            *weight = if lasting {
                255
            } else {
                active.saturating_sub(if seen { from } else { unseen_from })
            };
        }
        Some(())
    }
}

/// The rank to visit after `rank`. The three most open samples are all
/// visited, since at the onset of voice they may be the only open ones.
fn next_rank(rank: usize, count: usize) -> usize {
    rank + if rank < 2 { 1 } else { count.div_ceil(PATCH_SAMPLES) }
}
