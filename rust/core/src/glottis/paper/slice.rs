//! Steps 12 and 13: the vertical slice image, and the light that falls along it.

use alloc::vec::Vec;

use crate::{Image, Level, Pixel, Rect, Video};

/// The values of the slice image that one step reads.
const STEP_VALUES: usize = 1 << 12;

/// Folds move neighbouring rows together, and a sensor's noise does not.
const LEAST_COHERENCE: f64 = 0.5;
/// Coherence must also lie this many standard errors above what noise gives by chance.
const STANDARD_ERRORS: f64 = 4.0;
/// Changes below this share of the slice's level, or below one level, are flicker or rounding.
const LEAST_DEPTH: f64 = 0.02;

/// Gives `visit` the slice of a few frames from `first` on. Returns the next frame, if any.
pub fn visit_frames<P: Pixel>(
    level: Level,
    block: Video<'_, P>,
    slice: Rect,
    first: usize,
    grey: &mut Vec<P>,
    mut visit: impl FnMut(Image<'_, P>),
) -> Option<usize> {
    let next = block.len().min(first + STEP_VALUES.div_ceil(slice.shape().rows));
    for index in first..next {
        visit(block.frame(index).grey(level, slice, grey));
    }
    (next < block.len()).then_some(next)
}

/// Sums over the slice image.
#[derive(Debug)]
pub struct SliceSums {
    frames: u64,
    rows: Vec<u64>,
    squares: u128,
    /// Of each value and the one below it.
    products: u128,
}

impl SliceSums {
    pub fn with_capacity(rows: usize) -> Self {
        Self { frames: 0, rows: Vec::with_capacity(rows), squares: 0, products: 0 }
    }

    pub fn restart(&mut self, rows: usize) {
        (self.frames, self.squares, self.products) = (0, 0, 0);
        self.rows.clear();
        self.rows.resize(rows, 0);
    }

    pub fn add<P: Pixel>(&mut self, slice: Image<'_, P>) {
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
        if self.rows.len() < 2 || libm::sqrt(variance) < (LEAST_DEPTH * self.mean()).max(1.0) {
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
