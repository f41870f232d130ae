//! From rows of pixels to runs, and back.
//!
//! The `push_` functions are inlined, so that a caller can use them row after row inside one
//! `dispatch!`. They append to `runs`, and allocate only if it is full. `left` is the column of the
//! first pixel given; the last must lie before column 65,535.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64, u16x16, u16x32};

use super::lanes::cast;
use crate::{Pixel, Run, Shape};

/// The pixels that one word of bits describes.
pub(crate) const WORD: usize = u64::BITS as usize;

/// The most runs that a mask of this shape can have.
pub const fn most_runs(shape: Shape) -> usize {
    shape.rows.saturating_mul(shape.columns.div_ceil(2))
}

/// Appends the runs of `row` where the pixel is below `threshold`.
///
/// ```
/// use rima_core::{Run, kernels::runs::push_below, simd};
///
/// let mut runs = Vec::new();
/// fearless_simd::dispatch!(simd::best(), simd => push_below(simd, &[9u8, 1, 2, 9], 5, 7, 10, &mut runs));
/// assert_eq!(runs, [Run { row: 7, start: 11, stop: 13 }]);
/// ```
#[inline(always)]
pub fn push_below<S: Simd, P: Pixel>(
    simd: S,
    pixels: &[P],
    threshold: P,
    row: usize,
    left: usize,
    runs: &mut Vec<Run>,
) {
    push_less(simd, pixels, Flat(threshold), pixels.len(), row, left, runs);
}

/// Appends the runs of `row` where the pixel is below its own threshold.
#[inline(always)]
pub fn push_below_each<S: Simd, P: Pixel>(
    simd: S,
    pixels: &[P],
    thresholds: &[P],
    row: usize,
    left: usize,
    runs: &mut Vec<Run>,
) {
    push_less(simd, pixels, &thresholds[..pixels.len()], pixels.len(), row, left, runs);
}

/// Appends the runs of `row` where the byte is not zero.
#[inline(always)]
pub fn push_nonzero<S: Simd>(simd: S, bytes: &[u8], row: usize, left: usize, runs: &mut Vec<Run>) {
    push_less(simd, Flat(0), bytes, bytes.len(), row, left, runs);
}

/// Sets the pixels of `runs` to `value`, in an image of `columns` columns held row after row.
/// Panics, as a slice does, if a run lies outside it.
pub fn paint<T: Copy>(runs: &[Run], value: T, image: &mut [T], columns: usize) {
    for run in runs {
        let row = &mut image[usize::from(run.row) * columns..][..columns];
        row[usize::from(run.start)..usize::from(run.stop)].fill(value);
    }
}

/// One side of a comparison: a row of levels, or the same level everywhere.
pub(crate) trait Side<P>: Copy {
    fn at<const N: usize>(self, column: usize) -> [P; N];
}

#[derive(Clone, Copy)]
pub(crate) struct Flat<P>(pub P);

impl<P: Copy> Side<P> for Flat<P> {
    #[inline(always)]
    fn at<const N: usize>(self, _column: usize) -> [P; N] {
        [self.0; N]
    }
}

impl<P: Copy> Side<P> for &[P] {
    #[inline(always)]
    fn at<const N: usize>(self, column: usize) -> [P; N] {
        self[column..][..N].as_chunks().0[0]
    }
}

#[inline(always)]
fn push_less<S: Simd, P: Pixel>(
    simd: S,
    low: impl Side<P>,
    high: impl Side<P>,
    columns: usize,
    row: usize,
    left: usize,
    runs: &mut Vec<Run>,
) {
    let mut push = |start: usize, stop: usize| {
        runs.push(Run { row: row as u16, start: (left + start) as u16, stop: (left + stop) as u16 })
    };
    let mut open = None;
    let mut column = 0;
    while column < columns {
        let bits = less_bits(simd, low, high, column, columns);
        let mut edges = bits ^ (bits << 1 | u64::from(open.is_some()));
        while edges != 0 {
            let edge = column + edges.trailing_zeros() as usize;
            match open.take() {
                Some(start) => push(start, edge),
                None => open = Some(edge),
            }
            edges &= edges - 1;
        }
        column += WORD;
    }
    if let Some(start) = open {
        push(start, columns);
    }
}

/// A bit for each of the 64 columns from `first`, set where `low < high`, and clear past the row.
#[inline(always)]
pub(crate) fn less_bits<S: Simd, P: Pixel>(
    simd: S,
    low: impl Side<P>,
    high: impl Side<P>,
    first: usize,
    columns: usize,
) -> u64 {
    // The last vector of a row overlaps the one before, so that nothing is read past the end.
    macro_rules! less {
        ($vector:ident, $type:ty, $column:expr) => {{
            let low = $vector::load_array(simd, cast(low.at($column), |level| level as $type));
            let high = $vector::load_array(simd, cast(high.at($column), |level| level as $type));
            low.simd_lt(high).to_bitmask()
        }};
    }
    let mut bits = 0;
    if columns >= WORD {
        let column = first.min(columns - WORD);
        bits = match P::BITS {
            8 => less!(u8x64, u8, column),
            _ => less!(u16x32, u16, column) | less!(u16x32, u16, column + 32) << 32,
        } >> (first - column);
    } else if columns >= 16 {
        for part in 0..columns.div_ceil(16) {
            let column = (16 * part).min(columns - 16);
            bits |= match P::BITS {
                8 => less!(u8x16, u8, column),
                _ => less!(u16x16, u16, column),
            } << column;
        }
    } else {
        for column in 0..columns {
            bits |= u64::from(low.at::<1>(column)[0] < high.at::<1>(column)[0]) << column;
        }
    }
    bits
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use fearless_simd::dispatch;

    use super::*;

    fn agrees_with_comparing_each_pixel<P: Pixel>() {
        let level = |index: usize| P::narrow(((index / 3) as u32).wrapping_mul(2_654_435_761) >> 9);
        for (_, simd_level) in crate::simd::available() {
            for columns in 0..200 {
                let pixels: Vec<P> = (columns..2 * columns).map(level).collect();
                let limits: Vec<P> = (0..columns).map(|column| level(7 * column)).collect();
                let bytes: Vec<u8> = pixels.iter().map(|pixel| pixel.widen() as u8 & 129).collect();
                let half = P::narrow(P::MAX.widen() / 2);
                let mut runs = Vec::new();
                dispatch!(simd_level, simd => {
                    push_below(simd, &pixels, half, 0, 2, &mut runs);
                    push_below_each(simd, &pixels, &limits, 1, 2, &mut runs);
                    push_nonzero(simd, &bytes, 2, 2, &mut runs);
                });
                let mut painted = vec![false; 3 * (columns + 2)];
                paint(&runs, true, &mut painted, columns + 2);
                for at in 0..columns {
                    let found = [0, 1, 2].map(|row| painted[row * (columns + 2) + 2 + at]);
                    assert_eq!(found, [pixels[at] < half, pixels[at] < limits[at], bytes[at] != 0]);
                }
                assert!(runs.iter().all(|run| run.start < run.stop));
                assert!(runs.is_sorted_by(|a, b| (a.row, a.stop) < (b.row, b.start)));
            }
        }
    }

    #[test]
    fn runs_hold_the_pixels_that_pass() {
        agrees_with_comparing_each_pixel::<u8>();
        agrees_with_comparing_each_pixel::<u16>();
    }
}
