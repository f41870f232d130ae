//! The contrast transform of eq. 7, which stretches the folds' levels and flattens highlights.

use alloc::vec::Vec;

use crate::kernels::variation::Curve;
use crate::{Level, Pixel, Rect, Shape, Video};

const GAMMA: f64 = 1.8;
/// About how many pixels the 90th percentile is taken from.
const SAMPLE: usize = 1 << 13;

fn sampled_rows(shape: Shape) -> usize {
    SAMPLE.div_ceil(shape.columns).min(shape.rows)
}

/// Room for the pixels that [`curve`] samples.
pub fn new_sample<P>(shape: Shape) -> Vec<P> {
    Vec::with_capacity(sampled_rows(shape) * shape.columns)
}

/// Eq. 7 for `block`. `I_High` comes from evenly spaced rows, each from the next frame.
pub fn curve<P: Pixel>(
    level: Level,
    block: Video<'_, P>,
    sample: &mut Vec<P>,
    grey: &mut Vec<P>,
) -> Curve {
    let (shape, rows) = (block.shape(), sampled_rows(block.shape()));
    sample.clear();
    for index in 0..rows {
        let top = (2 * index + 1) * shape.rows / (2 * rows);
        let line = Rect { top, bottom: top + 1, ..shape.whole() };
        sample.extend_from_slice(block.frame(index % block.len()).grey(level, line, grey).row(0));
    }
    let rank = (sample.len() - 1) * 9 / 10;
    let high = sample.select_nth_unstable(rank).1.widen().max(1);
    let shift = bits_past_a_byte(high);
    let high = f64::from(high >> shift);
    let transform = |level| 255.0 * libm::pow((level as f64 / high).min(1.0), GAMMA);
    Curve { shift, table: core::array::from_fn(|level| (transform(level) + 0.5) as u8) }
}

/// The low bits that `level` must lose to fit a byte.
pub fn bits_past_a_byte(level: u32) -> u32 {
    (u32::BITS - level.leading_zeros()).saturating_sub(8)
}
