//! Steps 5 to 9: from the filtered variation image to the box around its most active region.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::dispatch;

use crate::kernels::components::{Components, Connectivity};
use crate::kernels::runs::{most_runs, push_nonzero};
use crate::{Image, Level, Rect, Run, Shape};

/// The memory for choosing a region.
#[derive(Debug)]
pub struct Regions {
    row_maxima: Vec<u32>,
    column_maxima: Vec<u32>,
    above: Vec<u8>,
    runs: Vec<Run>,
    components: Components,
    /// The summed variation and the area of each region.
    totals: Vec<(u64, u32)>,
}

impl Regions {
    pub fn new(shape: Shape) -> Self {
        Self {
            row_maxima: vec![0; shape.rows],
            column_maxima: vec![0; shape.columns],
            above: vec![0; shape.columns],
            runs: Vec::with_capacity(most_runs(shape)),
            components: Components::with_capacity(most_runs(shape)),
            totals: Vec::with_capacity(most_runs(shape)),
        }
    }

    pub fn restart(&mut self) {
        self.column_maxima.fill(0);
    }

    /// Eq. 2 on `rows`.
    pub fn note_maxima(&mut self, level: Level, image: Image<'_, u32>, rows: Range<usize>) {
        dispatch!(level, _simd => {
            for row in rows {
                let mut largest = 0;
                for (maximum, &value) in self.column_maxima.iter_mut().zip(image.row(row)) {
                    *maximum = value.max(*maximum);
                    largest = value.max(largest);
                }
                self.row_maxima[row] = largest;
            }
        });
    }

    /// μ + kσ of all the maxima.
    pub fn threshold(&self, k: f64) -> f64 {
        let maxima =
            self.row_maxima.iter().chain(&self.column_maxima).map(|&value| u128::from(value));
        let (count, sum, squares) = maxima.fold((0, 0, 0), |(count, sum, squares), value| {
            (count + 1, sum + value, squares + value * value)
        });
        (sum as f64 + k * libm::sqrt((count * squares - sum * sum) as f64)) / count as f64
    }

    /// The largest value of the image.
    pub fn peak(&self) -> u32 {
        self.row_maxima.iter().copied().max().unwrap_or(0)
    }

    /// Keeps the pixels of `rows` that lie above `threshold`. The first row starts a new cut.
    pub fn cut(&mut self, level: Level, image: Image<'_, u32>, rows: Range<usize>, threshold: f64) {
        let threshold = threshold as u32;
        if rows.start == 0 {
            self.runs.clear();
        }
        dispatch!(level, simd => {
            for row in rows.filter(|&row| self.row_maxima[row] > threshold) {
                for (above, &value) in self.above.iter_mut().zip(image.row(row)) {
                    *above = u8::from(value > threshold);
                }
                push_nonzero(simd, &self.above, row, 0, &mut self.runs);
            }
        });
    }

    /// Eq. 3 to 6: the box around the region of the largest mean variation.
    pub fn most_active(&mut self, image: Image<'_, u32>) -> Option<Rect> {
        let (numbers, count) = self.components.label(&self.runs, Connectivity::Eight);
        self.totals.clear();
        self.totals.resize(count, (0, 0));
        for (run, &number) in self.runs.iter().zip(numbers) {
            let values = &image.row(run.row.into())[run.start.into()..run.stop.into()];
            let (sum, area) = &mut self.totals[number as usize];
            *sum += values.iter().map(|&value| u64::from(value)).sum::<u64>();
            *area += run.pixels();
        }
        let mean = |number: usize| self.totals[number].0 as f64 / f64::from(self.totals[number].1);
        let chosen =
            (0..count).reduce(|best, next| if mean(next) > mean(best) { next } else { best })?;
        let runs = self.runs.iter().zip(numbers).filter(|&(_, &number)| number as usize == chosen);
        runs.map(|(run, _)| {
            let top = usize::from(run.row);
            Rect { top, left: run.start.into(), bottom: top + 1, right: run.stop.into() }
        })
        .reduce(|all, run| Rect {
            top: all.top,
            left: all.left.min(run.left),
            bottom: run.bottom,
            right: all.right.max(run.right),
        })
    }
}
