//! Bilinear interpolation along a line, sixteen places at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

/// The places in one vector.
pub const PLACES: usize = 16;
const STEPS: [f32; PLACES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// Values on a grid, with the one at (row, column) at exactly that place.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    /// It holds one more row and column after `last`, whose values must be finite.
    pub values: &'a [f32],
    pub stride: usize,
    /// Places beyond these are moved on to them.
    pub first: [f32; 2],
    pub last: [f32; 2],
}

impl Grid<'_> {
    /// The values at `start + n * step`, for the sixteen `n` from `from`.
    #[inline(always)]
    pub fn along<S: Simd>(
        &self,
        simd: S,
        start: [f32; 2],
        step: [f32; 2],
        from: usize,
    ) -> f32x16<S> {
        let steps = f32x16::load_array(simd, STEPS) + from as f32;
        let rows = (steps * step[0] + start[0]).max(self.first[0]).min(self.last[0]);
        let columns = (steps * step[1] + start[1]).max(self.first[1]).min(self.last[1]);
        let (row, column): (i32x16<S>, i32x16<S>) = (rows.to_int(), columns.to_int());
        let (down, across) =
            (rows - row.to_float::<f32x16<S>>(), columns - column.to_float::<f32x16<S>>());

        let (mut upper, mut lower) = ([[0.0; 2]; PLACES], [[0.0; 2]; PLACES]);
        let corners = (row * self.stride as i32 + column).to_array();
        for ((upper, lower), corner) in upper.iter_mut().zip(&mut lower).zip(corners) {
            let square = &self.values[corner as u32 as usize..][..self.stride + 2];
            (*upper, *lower) =
                ([square[0], square[1]], [square[self.stride], square[self.stride + 1]]);
        }
        let (upper, lower) = (between(simd, &upper, across), between(simd, &lower, across));
        upper + (lower - upper) * down
    }
}

#[inline(always)]
fn between<S: Simd>(simd: S, pairs: &[[f32; 2]; PLACES], share: f32x16<S>) -> f32x16<S> {
    let (first, second) = pairs.as_flattened().split_at(PLACES);
    let (left, right) =
        f32x16::from_slice(simd, first).deinterleave(f32x16::from_slice(simd, second));
    left + (right - left) * share
}
