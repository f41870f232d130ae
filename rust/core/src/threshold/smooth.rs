//! Noise removal before the histogram: two 3x3 filters in a row, with the border repeated.

use alloc::vec;

use fearless_simd::dispatch;

use crate::kernels::median::{Sample, check_rows, three};
use crate::{Image, Level, Pixel, Result, Shape};

/// The rows that pass through both filters while they are in the cache.
const BAND: usize = 32;

/// What follows the first 3x3 median.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    /// A 3x3 mean, rounded to nearest: the paper's choice.
    MedianMean,
    /// Another median, which unlike a mean invents no levels along an edge.
    MedianTwice,
}

/// Fills `out` with whole rows of the smoothed image, from `first_row` on.
#[inline]
pub fn smooth_rows<P: Pixel + Sample>(
    level: Level,
    image: Image<'_, P>,
    smoothing: Smoothing,
    first_row: usize,
    out: &mut [P],
) -> Result<()> {
    let Shape { rows, columns } = image.shape();
    check_rows(image.shape(), first_row, out.len())?;
    if out.is_empty() {
        return Ok(());
    }
    let mut medians = vec![P::default(); rows.min(BAND + 2) * columns];
    for (row, out) in (first_row..).step_by(BAND).zip(out.chunks_mut(BAND * columns)) {
        let top = row.saturating_sub(1);
        let band = Shape::new(rows.min(row + out.len() / columns + 1) - top, columns);
        let medians = &mut medians[..band.pixels()];
        three::filter_rows(level, image, top, medians);
        let medians = Image::new(medians, band)?;
        match smoothing {
            Smoothing::MedianMean => mean_rows(level, medians, row - top, out),
            Smoothing::MedianTwice => three::filter_rows(level, medians, row - top, out),
        }
    }
    Ok(())
}

/// Whether smoothing changed the pixels by over a third of their variance, as it does when
/// neighbours are unrelated. It looks at 256 places, which a transposed image has too.
pub fn is_scrambled<P: Pixel>(image: Image<'_, P>, smoothed: Image<'_, P>) -> bool {
    const SIDE: usize = 16;
    const PLACES: usize = SIDE * SIDE;
    let Shape { rows, columns } = image.shape();
    if smoothed.shape() != image.shape() || image.shape().pixels() == 0 {
        return false;
    }
    let (mut sum, mut squares, mut changes) = (0, 0, 0);
    for place in 0..PLACES {
        let crossed = place % SIDE * SIDE + place / SIDE;
        let (row, column) = (place * rows / PLACES, crossed * columns / PLACES);
        let [before, after] = [image, smoothed].map(|of| u64::from(of.row(row)[column].widen()));
        sum += before;
        squares += before * before;
        changes += before.abs_diff(after).pow(2);
    }
    3 * PLACES as u64 * changes > PLACES as u64 * squares - sum * sum
}

fn mean_rows<P: Pixel>(level: Level, image: Image<'_, P>, first_row: usize, out: &mut [P]) {
    let Shape { rows, columns } = image.shape();
    let mut sums = vec![0u32; columns + 2];
    dispatch!(level, _simd => {
        for (row, out) in (first_row..).zip(out.chunks_exact_mut(columns)) {
            let above = image.row(row.saturating_sub(1));
            let below = image.row((row + 1).min(rows - 1));
            for (((sum, a), b), c) in sums[1..].iter_mut().zip(above).zip(image.row(row)).zip(below) {
                *sum = a.widen() + b.widen() + c.widen();
            }
            (sums[0], sums[columns + 1]) = (sums[1], sums[columns]);
            for (((out, a), b), c) in out.iter_mut().zip(&sums).zip(&sums[1..]).zip(&sums[2..]) {
                let sum = a + b + c + 4;
                // 7282 / 65536 divides by 9 exactly for sums of bytes, and vectorises better.
                *out = P::narrow(if P::BITS == 8 { (sum * 7282) >> 16 } else { sum / 9 });
            }
        }
    });
}
