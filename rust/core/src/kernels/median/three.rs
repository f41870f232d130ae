//! The 3x3 median, whose network is small enough to stay in registers.
//!
//! With each of its rows sorted, a window's median is the middle one of the largest low, the middle
//! middle and the smallest high. Windows one below the other share those sorted rows.

use core::array;

use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, dispatch};

use crate::{Image, Level, Shape};

/// The rows filtered together.
pub(super) const ROWS: usize = 4;

/// Fills `out` with whole rows of the filtered image, from `first_row` on.
pub(crate) fn filter_rows<T: SimdIntElement>(
    level: Level,
    image: Image<'_, T>,
    first_row: usize,
    out: &mut [T],
) {
    let Shape { rows, columns } = image.shape();
    dispatch!(level, simd => {
        for (top, out) in (first_row..).step_by(ROWS).zip(out.chunks_mut(ROWS * columns)) {
            let band = array::from_fn(|row| image.row((top + row).saturating_sub(1).min(rows - 1)));
            by_vectors(simd, &band, out);
        }
    });
}

// Macros, so that they serve both vectors and single pixels.
macro_rules! sorted {
    ($triple:expr) => {{
        let [a, b, c] = $triple;
        let (low, high) = (a.min(b), a.max(b));
        [low.min(c), low.max(high.min(c)), high.max(c)]
    }};
}

/// The compiler computes what concerns only `a` and `b` once for two windows.
macro_rules! median_of_sorted {
    ($a:expr, $b:expr, $c:expr) => {{
        let (a, b, c) = ($a, $b, $c);
        let middle = sorted!([a[1], b[1], c[1]])[1];
        sorted!([a[0].max(b[0]).max(c[0]), middle, a[2].min(b[2]).min(c[2])])[1]
    }};
}

fn by_pixels<T: Copy + Ord>(band: &[&[T]; ROWS + 2], out: &mut [T]) {
    let width = band[0].len();
    for (rows, out) in band.windows(3).zip(out.chunks_exact_mut(width)) {
        for (column, out) in out.iter_mut().enumerate() {
            let (left, right) = (column.saturating_sub(1), (column + 1).min(width - 1));
            let triple = |row: &[T]| sorted!([row[left], row[column], row[right]]);
            *out = median_of_sorted!(triple(rows[0]), triple(rows[1]), triple(rows[2]));
        }
    }
}

#[inline(always)]
fn by_vectors<S: Simd, T: SimdIntElement>(simd: S, band: &[&[T]; ROWS + 2], out: &mut [T]) {
    let (width, lanes) = (band[0].len(), T::Native::<S>::LEN);
    if width < lanes {
        return by_pixels(band, out);
    }
    for column in (0..width).step_by(lanes) {
        // The last vector overlaps the one before it.
        let column = column.min(width - lanes);
        macro_rules! sorted_rows {
            ($load:ident: $($row:literal)*) => {
                [$(sorted!($load(simd, &band[$row][..width], column))),*]
            };
        }
        let [a, b, c, d, e, f] = if column == 0 || column + lanes == width {
            sorted_rows!(at_edge: 0 1 2 3 4 5)
        } else {
            sorted_rows!(inside: 0 1 2 3 4 5)
        };
        let medians = [
            median_of_sorted!(b, c, a),
            median_of_sorted!(b, c, d),
            median_of_sorted!(d, e, c),
            median_of_sorted!(d, e, f),
        ];
        for (row, medians) in medians.into_iter().enumerate() {
            if let Some(out) = out.get_mut(row * width + column..row * width + column + lanes) {
                medians.store_slice(out);
            }
        }
    }
}

/// The pixels from `column` on, with their left and right neighbours.
#[inline(always)]
fn inside<S: Simd, T: SimdIntElement>(simd: S, row: &[T], column: usize) -> [T::Native<S>; 3] {
    let lanes = T::Native::<S>::LEN;
    let row = &row[column - 1..][..lanes + 2];
    [
        T::Native::<S>::from_slice(simd, &row[..lanes]),
        T::Native::<S>::from_slice(simd, &row[1..=lanes]),
        T::Native::<S>::from_slice(simd, &row[2..]),
    ]
}

#[inline(always)]
fn at_edge<S: Simd, T: SimdIntElement>(simd: S, row: &[T], column: usize) -> [T::Native<S>; 3] {
    let end = column + T::Native::<S>::LEN;
    let centre = T::Native::<S>::from_slice(simd, &row[column..end]);
    [
        centre.shift_elements_right::<1>(row[column.saturating_sub(1)]),
        centre,
        centre.shift_elements_left::<1>(row[end.min(row.len() - 1)]),
    ]
}
