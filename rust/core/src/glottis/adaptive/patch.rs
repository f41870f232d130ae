//! A frame's upright patch, and what the patches of a block have in common.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::pose::{PATCH, Pose};
use super::sums::{Moments, mean, mean_of_pairs};
use super::zone::Zone;
use crate::{Frame, Level, Pixel, Shape};

pub const PATCH_SHAPE: Shape = Shape::new(PATCH, PATCH);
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
    fn shows_scene_of(&self, other: &Self) -> bool {
        let (a, b) = (&self.levels, &other.levels);
        let (mean_a, mean_b) = (mean(a, |a| a), mean(b, |b| b));
        let variance_a = mean(a, |a| (a - mean_a) * (a - mean_a));
        let variance_b = mean(b, |b| (b - mean_b) * (b - mean_b));
        let covariance = mean_of_pairs(a, b, |a, b| (a - mean_a) * (b - mean_b));
        covariance > SAME_SCENE * libm::sqrtf(variance_a * variance_b)
            || difference_at_sides(a, b) < LIKE_SIDES
    }
}

/// What the other frames of a block show at a pose.
pub struct Context {
    pub moments: Moments,
    anchor: Patch,
    pub floor: f32,
    /// The mean of the patches' light.
    pub light: f32,
    /// From 0 up: how clearly the midline darkens and brightens while the sides stay still.
    pub vibration: f32,
    /// The mean difference of the samples' sides from the anchor's.
    unrest: f32,
}

impl Context {
    pub fn new() -> Self {
        Self {
            moments: Moments::new(PATCH_SHAPE.pixels()),
            anchor: Patch::new(),
            floor: 0.0,
            light: 0.0,
            vibration: 0.0,
            unrest: 0.0,
        }
    }

    /// Gathers `anchor` and those `others` that show the same scene. Returns the most open of them.
    pub fn gather<'a, P: Pixel>(
        &mut self,
        level: Level,
        pose: Pose,
        anchor: Frame<'a, P>,
        others: impl Iterator<Item = Frame<'a, P>>,
        zone: &mut Zone<P>,
        patch: &mut Patch,
    ) -> Frame<'a, P> {
        zone.read(level, anchor, pose);
        self.anchor.sample(level, zone);
        self.moments.clear();
        dispatch!(level, _simd => self.moments.add(&self.anchor.levels));
        (self.floor, self.light) = (self.anchor.floor, self.anchor.light);
        let mut most_open = (self.anchor.mean_in(MIDLINE), anchor);
        let (mut most_shut, mut unrest, mut travel, mut before) = (most_open.0, 0.0, 0.0, None);
        for frame in others {
            zone.read(level, frame, pose);
            patch.sample(level, zone);
            dispatch!(level, _simd => if patch.shows_scene_of(&self.anchor) {
                self.moments.add(&patch.levels);
                self.floor = self.floor.min(patch.floor);
                self.light += (patch.light - self.light) / self.moments.count as f32;
                let midline = patch.mean_in(MIDLINE);
                unrest += difference_at_sides(&patch.levels, &self.anchor.levels);
                travel += (midline - before.replace(midline).unwrap_or(midline)).abs();
                most_shut = most_shut.max(midline);
                if midline < most_open.0 {
                    most_open = (midline, frame);
                }
            });
        }
        self.unrest = unrest / self.moments.count as f32 + LEAST_UNREST;
        // An edge that drifts past changes the midline once. Folds come back.
        let range = most_shut - most_open.0;
        let swing = range.min(travel - range);
        self.vibration = (swing / (VIBRATION_SWING * self.unrest) - 1.0).clamp(0.0, MOST_VIBRATION);
        most_open.1
    }

    /// The usual level of a bin of 2x2 pixels, and its deviation.
    #[inline(always)]
    pub fn bin(&self, row: usize, column: usize) -> (f32, f32) {
        let pixels = [0, 1, PATCH, PATCH + 1].map(|at| 2 * (row * PATCH + column) + at);
        let usual: f32 = pixels.iter().map(|&pixel| self.moments.means[pixel]).sum();
        let variance: f32 = pixels.iter().map(|&pixel| self.moments.variance(pixel)).sum();
        (usual / 4.0, libm::sqrtf(variance / 4.0))
    }

    /// Whether `patch` differs from the usual one only near the midline.
    pub fn has_sides_of(&self, patch: &Patch) -> bool {
        // Folds that vibrate widely move the sides too.
        let usual = if self.vibration > 1.0 { self.unrest.min(LIKE_SIDES) } else { 0.0 };
        difference_at_sides(&patch.levels, &self.moments.means) < SAME_SIDES + usual
    }
}

/// The root mean square by which the sides of two patches differ.
#[inline(always)]
fn difference_at_sides(a: &[f32], b: &[f32]) -> f32 {
    libm::sqrtf(mean_of_pairs(&sides(a), &sides(b), |a, b| (a - b) * (a - b)))
}

/// The means of 4x4 levels in the outer quarters of a patch's rows, which hold little noise. They
/// are over their own mean, since the light of a whole patch falls as the glottis opens.
#[inline(always)]
fn sides(levels: &[f32]) -> [f32; PATCH * PATCH / 32] {
    let mut sides = [0.0; PATCH * PATCH / 32];
    for (out, [a, b, c, d]) in
        sides.chunks_exact_mut(8).zip(levels.as_chunks::<PATCH>().0.as_chunks().0)
    {
        for (out, first) in out.iter_mut().zip([0, 4, 8, 12, 48, 52, 56, 60]) {
            *out = (first..first + 4).map(|at| a[at] + b[at] + c[at] + d[at]).sum::<f32>() / 16.0;
        }
    }
    let gain = 1.0 / (mean(&sides, |side| side) + DARKEST);
    sides.map(|side| side * gain)
}
