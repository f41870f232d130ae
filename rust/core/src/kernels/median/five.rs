//! The 5x5 median, in registers.
//!
//! Two windows, one below the other, share four rows. Of those 20 values only the middle six can be
//! a median, so each window is left with six shared values and its own five.

use fearless_simd::SimdIntElement;
use fearless_simd::prelude::*;

use super::network::Network;

/// The rows filtered together.
pub(super) const ROWS: usize = 4;

/// Does what the steps of a 5x5 network would, on a strip of `width` columns.
#[inline(always)]
pub(super) fn run<S: Simd, T: SimdIntElement>(
    simd: S,
    network: &Network,
    width: usize,
    memory: &mut [T],
) {
    let lanes = T::Native::<S>::LEN;
    for column in (0..width).step_by(lanes) {
        macro_rules! sorted_rows {
            ($($row:literal)*) => {
                [$(sorted::<S, T>(simd, &memory[$row * network.patch.columns + column..])),*]
            };
        }
        macro_rules! merged {
            ($a:expr, $b:expr, $($rank:literal)*) => {
                [$(ranked::<S, T, _, _, $rank>(&$a, &$b)),*]
            };
        }
        let [a, b, c, d, e, f, g, h] = sorted_rows!(0 1 2 3 4 5 6 7);
        let bc = merged!(b, c, 0 1 2 3 4 5 6 7 8 9);
        let de = merged!(d, e, 0 1 2 3 4 5 6 7 8 9);
        let fg = merged!(f, g, 0 1 2 3 4 5 6 7 8 9);
        let (upper, lower) = (merged!(bc, de, 7 8 9 10 11 12), merged!(de, fg, 7 8 9 10 11 12));
        let medians = [
            merged!(upper, a, 5),
            merged!(upper, f, 5),
            merged!(lower, c, 5),
            merged!(lower, h, 5),
        ];
        for (row, [medians]) in medians.into_iter().enumerate() {
            medians.store_slice(&mut memory[network.medians[row] as usize + column..][..lanes]);
        }
    }
}

/// For each of the first pixels, it and the four on its right in rising order.
#[inline(always)]
fn sorted<S: Simd, T: SimdIntElement>(simd: S, row: &[T]) -> [T::Native<S>; 5] {
    let lanes = T::Native::<S>::LEN;
    let row = &row[..lanes + 4];
    let mut five = [T::Native::<S>::from_slice(simd, &row[..lanes]); 5];
    for (at, pixels) in five.iter_mut().enumerate() {
        *pixels = T::Native::<S>::from_slice(simd, &row[at..at + lanes]);
    }
    for (a, b) in [(0, 3), (1, 4), (0, 2), (1, 3), (0, 1), (2, 4), (1, 2), (3, 4), (2, 3)] {
        (five[a], five[b]) = (five[a].min(five[b]), five[a].max(five[b]));
    }
    five
}

/// The value at `RANK`, from 0, in two sorted lists together: the least that is the largest of some
/// `RANK + 1` values taken from their starts.
#[inline(always)]
fn ranked<S: Simd, T: SimdIntElement, const A: usize, const B: usize, const RANK: usize>(
    a: &[T::Native<S>; A],
    b: &[T::Native<S>; B],
) -> T::Native<S> {
    let mut least = None;
    for from_a in (RANK + 1).saturating_sub(B)..A.min(RANK + 1) + 1 {
        let largest = match (from_a, RANK + 1 - from_a) {
            (0, _) => b[RANK],
            (_, 0) => a[RANK],
            (_, from_b) => a[from_a - 1].max(b[from_b - 1]),
        };
        least = Some(if let Some(least) = least { largest.min(least) } else { largest });
    }
    least.expect("a rank within the lists")
}
