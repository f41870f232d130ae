//! Judging a pose and outlining the glottis there: the outliner network, on an upright patch.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::peak::{Peak, THRESHOLD};
use super::pose::{PATCH, Pose};
use super::sums::{LANES, Spread, mean, mean_of_pairs};
use super::zone::Zone;
use crate::kernels::network::{INPUTS, Network, Workspace};
use crate::{Frame, Level, Pixel, Shape};

pub const PATCH_SHAPE: Shape = Shape::new(PATCH, PATCH);
/// The network's cells.
pub const CELLS: Shape = Shape::new(PATCH / 2, PATCH / 4);
/// The rows and columns that the surroundings' level is taken over, and the columns of the floor.
const MIDDLE: core::ops::Range<usize> = 12..52;
const MIDLINE: core::ops::Range<usize> = 24..40;

/// A frame's patch.
pub struct Patch {
    /// Over `light`.
    pub levels: Vec<f32>,
    /// The mean level around the glottis.
    pub light: f32,
    /// The darkest level near the midline, over `light`.
    pub floor: f32,
}

impl Patch {
    pub fn new() -> Self {
        Self { levels: vec![0.0; PATCH_SHAPE.pixels()], light: 0.0, floor: 0.0 }
    }

    pub fn sample<P: Pixel>(&mut self, level: Level, zone: &Zone<P>) {
        zone.sample::<PATCH>(level, [0.5; 2], 1.0, &mut self.levels);
        dispatch!(level, _simd => {
            self.light = self.mean_in(MIDDLE) + DARKEST;
            let gain = 1.0 / self.light;
            self.levels.iter_mut().for_each(|level| *level *= gain);
            self.floor = f32::MAX;
            for [a, b, c, d] in self.levels.as_chunks::<PATCH>().0[MIDDLE].as_chunks().0 {
                let sum = |column: usize| a[column] + b[column] + c[column] + d[column];
                for column in MIDLINE.step_by(2) {
                    self.floor = self.floor.min((sum(column) + sum(column + 1)) / 8.0);
                }
            }
        });
    }

    /// One row of the means of 2x2 levels.
    #[inline(always)]
    pub fn bins(&self, row: usize) -> [f32; PATCH / 2] {
        let (upper, lower) =
            self.levels[2 * row * PATCH..][..2 * PATCH].as_chunks::<2>().0.split_at(PATCH / 2);
        let mut bins = [0.0; PATCH / 2];
        for ((bin, upper), lower) in bins.iter_mut().zip(upper).zip(lower) {
            *bin = (upper[0] + upper[1] + lower[0] + lower[1]) / 4.0;
        }
        bins
    }

    #[inline(always)]
    fn mean_in(&self, columns: core::ops::Range<usize>) -> f32 {
        let mut sums = [0.0; PATCH];
        for row in &self.levels.as_chunks::<PATCH>().0[MIDDLE] {
            sums.iter_mut().zip(row).for_each(|(sum, level)| *sum += level);
        }
        mean(&sums[columns], |sum| sum) / MIDDLE.len() as f32
    }

    #[inline(always)]
    fn correlates_with(&self, other: &Self) -> bool {
        let (a, b) = (&self.levels, &other.levels);
        let (mean_a, mean_b) = (mean(a, |a| a), mean(b, |b| b));
        let variance_a = mean(a, |a| (a - mean_a) * (a - mean_a));
        let variance_b = mean(b, |b| (b - mean_b) * (b - mean_b));
        let covariance = mean_of_pairs(a, b, |a, b| (a - mean_a) * (b - mean_b));
        // Even tissue correlates with nothing, yet it is what plain folds look like when shut.
        covariance + EVEN_VARIANCE > SAME_SCENE * libm::sqrtf(variance_a * variance_b)
    }
}

/// What the other frames of a block show at a pose.
pub struct Context {
    spread: Spread,
    anchor: Patch,
    pub floor: f32,
    /// The mean of the patches' light.
    pub light: f32,
}

impl Context {
    pub fn new() -> Self {
        Self {
            spread: Spread::new(PATCH_SHAPE.pixels()),
            anchor: Patch::new(),
            floor: 0.0,
            light: 0.0,
        }
    }

    /// Gathers `anchor` and those `others` that show the same scene. Returns the most open of them.
    pub fn gather<'a, P: Pixel>(
        &mut self,
        level: Level,
        pose: Pose,
        anchor: Frame<'a, P>,
        others: impl Iterator<Item = Frame<'a, P>>,
        Outliner { zone, patch, .. }: &mut Outliner<P>,
    ) -> Frame<'a, P> {
        zone.read(level, anchor, pose);
        self.anchor.sample(level, zone);
        self.spread.clear();
        dispatch!(level, _simd => self.spread.add(&self.anchor.levels));
        (self.floor, self.light) = (self.anchor.floor, self.anchor.light);
        let mut most_open = (self.anchor.mean_in(MIDLINE), anchor);
        for frame in others {
            zone.read(level, frame, pose);
            patch.sample(level, zone);
            dispatch!(level, _simd => if patch.correlates_with(&self.anchor) {
                self.spread.add(&patch.levels);
                self.floor = self.floor.min(patch.floor);
                self.light += (patch.light - self.light) / self.spread.count as f32;
                let midline = patch.mean_in(MIDLINE);
                if midline < most_open.0 {
                    most_open = (midline, frame);
                }
            });
        }
        most_open.1
    }
}

/// What is known of a frame's block.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    Context(&'a Context),
    /// The floor alone, or infinity.
    Floor(f32),
}

/// The outliner's answer.
pub struct Look {
    pub peak: Peak,
    /// Where the glottis seems to be.
    pub corrected: Pose,
    /// How far that is from the pose tried: above 1, too far for a good outline.
    pub off: f32,
    /// The floor and the contrast, over the patch's light.
    pub floor: f32,
    pub contrast: f32,
}

/// The contrast of a patch with this floor.
pub fn contrast(floor: f32) -> f32 {
    (1.0 - floor).max(0.0) + DAMPING
}

pub struct Outliner<P> {
    pub zone: Zone<P>,
    pub patch: Patch,
    /// For each cell, the depth from the surroundings (0) below which a pixel is glottis.
    pub thresholds: Vec<f32>,
}

impl<P: Pixel> Outliner<P> {
    pub fn new(frame: Shape) -> Self {
        Self { zone: Zone::new(frame), patch: Patch::new(), thresholds: vec![0.0; CELLS.pixels()] }
    }

    /// Looks at the zone last read.
    pub fn look(
        &mut self,
        level: Level,
        network: Network<'_>,
        known: Known<'_>,
        workspace: &mut Workspace,
    ) -> Look {
        let Self { zone, patch, thresholds } = self;
        patch.sample(level, zone);
        let floor = patch.floor.min(match known {
            Known::Context(context) => context.floor,
            Known::Floor(floor) => floor,
        });
        let gain = 1.0 / contrast(floor);
        let depth = |level: f32| ((level - 1.0) * gain).clamp(-2.0, 2.0);
        let fill = |row: usize, out: &mut [[f32; INPUTS]]| {
            dispatch!(level, simd => for (index, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let first = row * PATCH + index * LANES;
                let own = &patch.levels[first..][..LANES];
                let (usual, deviations) = match known {
                    Known::Context(Context { spread, .. }) => (&spread.means[first..][..LANES], spread.deviations(simd, first)),
                    Known::Floor(_) => (own, [0.0; LANES]),
                };
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = [depth(own[lane]), depth(usual[lane]), (2.0 * gain * deviations[lane]).min(2.0)];
                }
            });
        };
        let cells = network.run(level, PATCH_SHAPE, fill, workspace);
        for (threshold, cell) in thresholds.iter_mut().zip(cells.values) {
            *threshold = cell.0[THRESHOLD] - 0.5;
        }

        let (pose, peak) = (zone.pose, Peak::of(cells, None).expect("a patch has cells"));
        let shares = [peak.centre[0] / CELLS.rows as f32, peak.centre[1] / CELLS.columns as f32];
        let corrected = Pose {
            centre: pose.to_frame().at(shares.map(|share| share * PATCH as f32)),
            tilt: pose.tilt + peak.tilt,
            length: pose.length * libm::expf(peak.log_length),
            breadth: pose.breadth * libm::expf(peak.log_breadth),
        };
        let offs = [
            (shares[0] - 0.5) * PATCH_LENGTHS / OFF_ALONG,
            (shares[1] - 0.5) / OFF_ACROSS,
            peak.tilt / OFF_TILT,
            peak.log_length / OFF_SIZE,
            // A patch that is too broad does less harm than one too narrow.
            peak.log_breadth.max(-0.5 * peak.log_breadth) / OFF_SIZE,
        ];
        let off = offs.into_iter().fold(0.0, |most, off| off.abs().max(most));
        Look { peak, corrected, off, floor, contrast: contrast(floor) }
    }
}
