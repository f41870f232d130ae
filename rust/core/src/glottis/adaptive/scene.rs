//! Whether a frame still shows the larynx that the model was made on, where, and how brightly.
//!
//! A shut glottis and a hidden one both give an empty mask. What tells them apart is the view
//! around the glottis, kept as 8 by 8 means from the samples in which the glottis was seen open.

use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::ramp::Levels;
use super::samples::SAMPLES;
use crate::{Frame, Level, Pixel, Rect};

const SIDE: usize = 8;
/// The mean of a view, whatever the light.
const MEAN: f32 = 512.0;

const AROUND: [(i32, i32); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

type View = [i16; SIDE * SIDE];

/// What is taken from a frame.
struct Look {
    view: View,
    /// In proportion to the frame's light, and never 0.
    light: f32,
    /// The differences between neighbouring pixels, over the light.
    grain: f32,
}

/// How a frame compares with the scene.
#[derive(Clone, Copy)]
pub struct Likeness {
    /// The distance from the nearest view, over the most that is the same scene.
    pub mismatch: f32,
    /// The light, relative to the views'.
    pub exposure: f32,
    /// How far the larynx has moved, in rows and columns.
    pub shift: (i32, i32),
}

pub struct Scene {
    rect: Rect,
    /// A bit for each mean that the glottis stays clear of.
    used: u64,
    views: Vec<View>,
    /// Sums over the views: their light, their grain, and their distance from a blank frame.
    light: f32,
    grain: f32,
    detail: f32,
    /// The sum of each view's distance from the nearest one before it.
    unrest: f32,
    /// The least detail to reckon with, so that a plain scene is not told from itself by noise.
    least_detail: f32,
}

impl Scene {
    pub fn new() -> Self {
        let views = Vec::with_capacity(SAMPLES);
        Self {
            rect: Rect::default(),
            used: 0,
            views,
            light: 0.0,
            grain: 0.0,
            detail: 0.0,
            unrest: 0.0,
            least_detail: 0.0,
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        let mut views = core::mem::take(&mut self.views);
        views.clone_from(&other.views);
        *self = Self { views, ..*other };
    }

    /// Starts on the view in `rect`, leaving out the pixels for which `opens` holds.
    pub fn restart(&mut self, rect: Rect, levels: Levels, opens: impl Fn((usize, usize)) -> bool) {
        self.views.clear();
        (self.rect, self.used) = (rect, 0);
        (self.light, self.grain, self.detail, self.unrest) = (0.0, 0.0, 0.0, 0.0);
        let width = self.width();
        for index in 0..SIDE * SIDE {
            let (row, first) = (self.row(index / SIDE), rect.left + index % SIDE * width);
            let clear =
                first < rect.right && !(first..first + width).any(|column| opens((row, column)));
            self.used |= u64::from(clear) << index;
        }
        let tolerance = MEAN * (levels.contrast() / levels.tissue * SCENE_NOISE) as f32;
        self.least_detail = self.used.count_ones() as f32 * tolerance + 1.0;
    }

    pub fn add<P: Pixel>(&mut self, level: Level, frame: Frame<'_, P>, grey: &mut Vec<P>) {
        let Look { view, light, grain } = self.look(level, frame, (0, 0), grey);
        self.light += light;
        self.grain += grain;
        self.detail += self.detail_of(&view);
        self.unrest += self.nearest(level, &view);
        self.views.push(view);
    }

    /// Compares the frame at the scene's place or, if that fits badly, at the best place nearby.
    pub fn compare<P: Pixel>(
        &self,
        level: Level,
        frame: Frame<'_, P>,
        grey: &mut Vec<P>,
    ) -> Likeness {
        let unmoved = self.compare_at(level, frame, (0, 0), grey);
        if unmoved.mismatch <= MOVED_MISMATCH as f32 || unmoved.mismatch.is_infinite() {
            return unmoved;
        }
        let (rect, limits) = (self.rect, frame.shape());
        let fits = |(rows, columns): (i32, i32)| {
            (-(rect.top as i32)..=(limits.rows - rect.bottom) as i32).contains(&rows)
                && (-(rect.left as i32)..=(limits.columns - rect.right) as i32).contains(&columns)
        };
        let (mut best, mut step) = (unmoved, self.width() as i32);
        for _ in 0..SHIFT_ROUNDS {
            let from = best.shift;
            for (rows, columns) in AROUND {
                let shift = (from.0 + step * rows, from.1 + step * columns);
                let other = fits(shift).then(|| self.compare_at(level, frame, shift, grey));
                best = other.filter(|other| other.mismatch < best.mismatch).unwrap_or(best);
            }
            step = if best.shift == from { step / 2 } else { step };
            if step == 0 {
                break;
            }
        }
        // Among so many places, one fits loosely by chance.
        let clearly_better =
            best.mismatch < (MOVED_GAIN as f32 * unmoved.mismatch).min(MOVED_MISMATCH as f32);
        if clearly_better { best } else { unmoved }
    }

    fn compare_at<P: Pixel>(
        &self,
        level: Level,
        frame: Frame<'_, P>,
        shift: (i32, i32),
        grey: &mut Vec<P>,
    ) -> Likeness {
        let Look { view, light, grain } = self.look(level, frame, shift, grey);
        let count = self.views.len() as f32;
        let detail = (self.detail / count).max(self.least_detail);
        let limit = SCENE_CHANGE as f32 * detail + SCENE_UNREST as f32 * self.unrest / count;
        let is_blank = detail > self.least_detail && self.detail_of(&view) < detail / 4.0;
        let is_noise = grain * count > SCENE_GRAIN as f32 * self.grain;
        let mismatch =
            if is_blank || is_noise { f32::INFINITY } else { self.nearest(level, &view) / limit };
        Likeness { mismatch, exposure: light * count / self.light, shift }
    }

    /// The distance from a blank frame.
    fn detail_of(&self, view: &View) -> f32 {
        let unused = (SIDE * SIDE) as u32 - self.used.count_ones();
        distance(view, &[MEAN as i16; SIDE * SIDE]) as f32 - unused as f32 * MEAN
    }

    /// The distance to the nearest known view; 0 if there is none.
    fn nearest(&self, level: Level, view: &View) -> f32 {
        let mut nearest = if self.views.is_empty() { 0 } else { i32::MAX };
        dispatch!(level, _simd => {
            for known in &self.views {
                nearest = nearest.min(distance(view, known));
            }
        });
        nearest as f32
    }

    fn uses(&self, index: usize) -> bool {
        self.used >> index & 1 == 1
    }

    fn width(&self) -> usize {
        (self.rect.shape().columns / SIDE).max(1)
    }

    fn row(&self, line: usize) -> usize {
        self.rect.top + (2 * line + 1) * self.rect.shape().rows / (2 * SIDE)
    }

    fn look<P: Pixel>(
        &self,
        level: Level,
        frame: Frame<'_, P>,
        shift: (i32, i32),
        grey: &mut Vec<P>,
    ) -> Look {
        let (mut sums, mut steps) = ([0u32; SIDE * SIDE], 0);
        for (line, sums) in sums.chunks_exact_mut(SIDE).enumerate() {
            let top = (self.row(line) as i32 + shift.0) as usize;
            let [left, right] =
                [self.rect.left, self.rect.right].map(|edge| (edge as i32 + shift.1) as usize);
            let pixels = frame.grey(level, Rect { top, left, bottom: top + 1, right }, grey).row(0);
            let neighbours = pixels.iter().zip(&pixels[1..]);
            steps += u64::from(neighbours.map(|(a, b)| a.widen().abs_diff(b.widen())).sum::<u32>());
            for (part, (sum, pixels)) in
                sums.iter_mut().zip(pixels.chunks(self.width())).enumerate()
            {
                if self.uses(line * SIDE + part) {
                    *sum = pixels.iter().map(|pixel| pixel.widen()).sum();
                }
            }
        }
        let light = (1 + sums.iter().map(|&sum| u64::from(sum)).sum::<u64>()) as f32;
        let scale = MEAN * self.used.count_ones() as f32 / light;
        let view = sums.map(|sum| (sum as f32 * scale).min(8.0 * MEAN) as i16);
        // A frame without any grain must not make every other look like noise.
        Look { view, light, grain: steps as f32 / light + 0.01 }
    }
}

#[inline(always)]
fn distance(a: &View, b: &View) -> i32 {
    a.iter().zip(b).map(|(a, b)| i32::from((a - b).abs())).sum()
}
