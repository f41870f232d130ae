//! Colour to grey, by the one rule that all of rima uses.

use fearless_simd::dispatch;

use crate::{Layout, Level, Pixel};

/// ITU-R BT.601 luma with weights in 65,536ths, rounded to nearest.
///
/// ```
/// assert_eq!(rima_core::kernels::grey::luma(255u8, 0, 0), 76);
/// ```
#[inline(always)]
pub fn luma<P: Pixel>(red: P, green: P, blue: P) -> P {
    P::narrow((19_595 * red.widen() + 38_470 * green.widen() + 7_471 * blue.widen() + 32_768) >> 16)
}

/// Writes the frame that `layout` describes into `out`, grey and row after row.
pub(crate) fn gather_grey<P: Pixel>(level: Level, data: &[P], layout: Layout, out: &mut [P]) {
    dispatch!(level, _simd => {
        for (row, out) in out.chunks_exact_mut(layout.shape.columns).enumerate() {
            let row = &data[row * layout.row_stride..];
            // Constant strides let the compiler vectorise the common layouts.
            match (layout.column_stride, layout.channel_stride) {
                (3, Some(1)) => {
                    for (out, rgb) in out.iter_mut().zip(row.as_chunks::<3>().0) {
                        *out = luma(rgb[0], rgb[1], rgb[2]);
                    }
                }
                (step, Some(channel)) => {
                    for (column, out) in out.iter_mut().enumerate() {
                        let at = column * step;
                        *out = luma(row[at], row[at + channel], row[at + 2 * channel]);
                    }
                }
                (step, None) => {
                    for (column, out) in out.iter_mut().enumerate() {
                        *out = row[column * step];
                    }
                }
            }
        }
    });
}
