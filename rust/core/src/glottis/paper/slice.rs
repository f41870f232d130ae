//! Steps 12 and 13: the vertical slice image, and the light that falls along it.

use alloc::vec::Vec;
use core::ops::Range;

use crate::{Frame, Level, Pixel, Rect};

/// The values of the slice image that one step reads.
const STEP_VALUES: usize = 1 << 11;

/// Folds move neighbouring rows together, and a sensor's noise does not.
const LEAST_COHERENCE: f64 = 0.5;
/// Coherence must also lie this many standard errors above what noise gives by chance.
const STANDARD_ERRORS: f64 = 4.0;
/// Changes below this share of the slice's level, or below one level, come from compression.
const LEAST_DEPTH: f64 = 0.02;
/// The slice must change by this many times as much as the light does.
const ABOVE_LIGHT: f64 = 1.5;
/// The evenly spaced rows of a frame whose sum stands for the strength of the light.
const LIGHT_ROWS: usize = 4;

/// The frames that one step reads, from `first` on.
pub fn step_frames(slice: Rect, first: usize, block_frames: usize) -> Range<usize> {
    first..block_frames.min(first + STEP_VALUES.div_ceil(slice.shape().rows.max(64)))
}

/// Sums over the slice image.
#[derive(Debug, Default)]
pub struct SliceSums {
    frames: u64,
    rows: Vec<u64>,
    squares: u128,
    /// Of each value and the one below it.
    products: u128,
    light: u128,
    light_squares: u128,
}

impl SliceSums {
    pub fn with_capacity(rows: usize) -> Self {
        Self { rows: Vec::with_capacity(rows), ..Self::default() }
    }

    pub fn restart(&mut self, rows: usize) {
        *self = Self { rows: core::mem::take(&mut self.rows), ..Self::default() };
        self.rows.clear();
        self.rows.resize(rows, 0);
    }

    pub fn add<P: Pixel>(
        &mut self,
        level: Level,
        frame: Frame<'_, P>,
        slice: Rect,
        grey: &mut Vec<P>,
    ) {
        let mut light = 0;
        for top in
            (0..LIGHT_ROWS).map(|part| (2 * part + 1) * frame.shape().rows / (2 * LIGHT_ROWS))
        {
            let row =
                frame.grey(level, Rect { top, bottom: top + 1, ..frame.shape().whole() }, grey);
            light += u128::from(row.row(0).iter().map(|pixel| pixel.widen()).sum::<u32>());
        }
        self.light += light;
        self.light_squares += light * light;
        let slice = frame.grey(level, slice, grey);
        let (mut above, mut squares, mut products) = (0, 0, 0);
        for (row, sum) in self.rows.iter_mut().enumerate() {
            let value = u64::from(slice.row(row)[0].widen());
            *sum += value;
            squares += value * value;
            products += value * above;
            above = value;
        }
        self.frames += 1;
        self.squares += u128::from(squares);
        self.products += u128::from(products);
    }

    /// The mean of the slice image.
    pub fn mean(&self) -> f64 {
        self.rows.iter().sum::<u64>() as f64 / (self.frames as f64 * self.rows.len() as f64)
    }

    /// How alike neighbouring rows change over time, from 0 to 1, if the slice shows motion at all.
    /// The paper has no such test, and would segment noise.
    pub fn coherence(&self) -> Option<f64> {
        let (frames, rows) = (self.frames as f64, self.rows.len() as f64);
        let covariance = |products: u128, lag: usize| {
            let pairs = self.rows.iter().zip(&self.rows[lag..]);
            let of_sums: u128 = pairs.map(|(&a, &b)| u128::from(a) * u128::from(b)).sum();
            let excess = (products * u128::from(self.frames)) as i128 - of_sums as i128;
            excess as f64 / (frames * frames * (rows - lag as f64))
        };
        let variance = covariance(self.squares, 0);
        let light_spread = self.light_squares * u128::from(self.frames) - self.light * self.light;
        let light_depth = libm::sqrt(light_spread as f64) / self.light.max(1) as f64;
        let least_change = (LEAST_DEPTH.max(ABOVE_LIGHT * light_depth) * self.mean()).max(1.0);
        if self.rows.len() < 2 || libm::sqrt(variance) < least_change {
            return None;
        }
        let coherence = (covariance(self.products, 1) / variance).min(1.0);
        let chance = STANDARD_ERRORS / libm::sqrt((frames - 1.0) * (rows - 1.0));
        (coherence > LEAST_COHERENCE.max(chance)).then_some(coherence)
    }

    /// L(y): the least-squares line through each row's mean, and at least one level.
    pub fn illumination(&self) -> impl Iterator<Item = f64> {
        let rows = self.rows.len() as f64;
        let offset = move |row: usize| row as f64 - (rows - 1.0) / 2.0;
        let lean: f64 =
            self.rows.iter().enumerate().map(|(row, &sum)| offset(row) * sum as f64).sum();
        let slope = lean / (self.frames as f64 * rows * (rows * rows - 1.0) / 12.0);
        let mean = self.mean();
        (0..self.rows.len()).map(move |row| (mean + slope * offset(row)).max(1.0))
    }
}
