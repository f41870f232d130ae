//! Sums of floats in one fixed order, which vectors of any width can keep.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::kernels::network::LANES;

/// The mean of `term` over the pairs.
#[inline(always)]
pub fn mean_of_pairs<T: Copy>(a: &[f32], b: &[T], term: impl Fn(f32, T) -> f32) -> f32 {
    let ((whole_a, rest_a), (whole_b, rest_b)) =
        (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in whole_a.iter().zip(whole_b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f32 = rest_a.iter().zip(rest_b).map(|(&a, &b)| term(a, b)).sum();
    (sums.iter().sum::<f32>() + rest) / a.len() as f32
}

/// The mean of `term` over the values.
#[inline(always)]
pub fn mean(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    mean_of_pairs(values, values, |value, _| term(value))
}

/// Each pixel's mean and deviation over some pictures, by Welford's method.
pub struct Moments {
    pub count: usize,
    pub means: Vec<f32>,
    squares: Vec<f32>,
}

impl Moments {
    pub fn new(pixels: usize) -> Self {
        Self {
            count: 0,
            means: vec![0.0; pixels],
            squares: vec![0.0; pixels.next_multiple_of(LANES)],
        }
    }

    pub fn clear(&mut self) {
        self.count = 0;
        self.means.fill(0.0);
        self.squares.fill(0.0);
    }

    #[inline(always)]
    pub fn add(&mut self, picture: &[f32]) {
        self.count += 1;
        let share = 1.0 / self.count as f32;
        for ((mean, square), &value) in self.means.iter_mut().zip(&mut self.squares).zip(picture) {
            let change = value - *mean;
            *mean += share * change;
            *square += (1.0 - share) * change * change;
        }
    }

    pub fn variance(&self, pixel: usize) -> f32 {
        self.squares[pixel] / self.count.max(1) as f32
    }

    /// Of the pixels from `first` on, which is a multiple of [`LANES`].
    #[inline(always)]
    pub fn deviations<S: Simd>(&self, simd: S, first: usize) -> [f32; LANES] {
        let squares = f32x16::from_slice(simd, &self.squares[first..first + LANES]);
        (squares * (1.0 / self.count as f32)).sqrt().to_array()
    }
}
