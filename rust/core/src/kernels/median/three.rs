//! The 3x3 median, whose network is small enough to stay in registers.

use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, dispatch};

use crate::{Image, Level};

/// Fills `out` with whole rows of the filtered image, from `first_row` on.
pub(crate) fn filter_rows<T: SimdIntElement>(
    level: Level,
    image: Image<'_, T>,
    first_row: usize,
    out: &mut [T],
) {
    let shape = image.shape();
    dispatch!(level, simd => {
        for (row, out) in (first_row..).zip(out.chunks_exact_mut(shape.columns)) {
            let (above, below) = (row.saturating_sub(1), (row + 1).min(shape.rows - 1));
            filter_row(simd, [image.row(above), image.row(row), image.row(below)], out);
        }
    });
}

/// With each of three triples sorted, the median of all nine is the middle one of the largest low,
/// the middle middle and the smallest high. A macro serves both vectors and single pixels.
macro_rules! median_of_nine {
    ($a:expr, $b:expr, $c:expr) => {{
        let (a, b, c) = (sorted!($a), sorted!($b), sorted!($c));
        let middle = sorted!([a[1], b[1], c[1]])[1];
        sorted!([a[0].max(b[0]).max(c[0]), middle, a[2].min(b[2]).min(c[2])])[1]
    }};
}

macro_rules! sorted {
    ($triple:expr) => {{
        let [a, b, c] = $triple;
        let (low, high) = (a.min(b), a.max(b));
        [low.min(c), low.max(high.min(c)), high.max(c)]
    }};
}

#[inline(always)]
fn filter_row<S: Simd, T: SimdIntElement>(simd: S, rows: [&[T]; 3], out: &mut [T]) {
    let (width, lanes) = (out.len(), T::Native::<S>::LEN);
    let [a, b, c] = [&rows[0][..width], &rows[1][..width], &rows[2][..width]];
    let vectors = width >= lanes + 2;
    for column in (0..width).step_by(if vectors { width - 1 } else { 1 }) {
        let (left, right) = (column.saturating_sub(1), (column + 1).min(width - 1));
        let triple = |row: &[T]| [row[left], row[column], row[right]];
        out[column] = median_of_nine!(triple(a), triple(b), triple(c));
    }
    if vectors {
        for left in (0..width - 2).step_by(lanes) {
            // The last vector overlaps the one before it.
            let left = left.min(width - 2 - lanes);
            median_of_nine!(triple(simd, a, left), triple(simd, b, left), triple(simd, c, left))
                .store_slice(&mut out[left + 1..][..lanes]);
        }
    }
}

#[inline(always)]
fn triple<S: Simd, T: SimdIntElement>(simd: S, row: &[T], left: usize) -> [T::Native<S>; 3] {
    let lanes = T::Native::<S>::LEN;
    let row = &row[left..left + lanes + 2];
    [
        T::Native::<S>::from_slice(simd, &row[..lanes]),
        T::Native::<S>::from_slice(simd, &row[1..=lanes]),
        T::Native::<S>::from_slice(simd, &row[2..]),
    ]
}
