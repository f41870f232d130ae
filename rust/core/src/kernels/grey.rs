//! Colour to grey, by the one rule that all of rima uses.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16, u8x64, u16x32};

use super::lanes::{cast, prefetch, shuffles_bytes};
use crate::{Layout, Level, Pixel};

const RED: u32 = 19_595;
const GREEN: u32 = 38_470;
const BLUE: u32 = 7_471;
const HALF: u32 = 32_768;
/// How far ahead memory is asked for. Few rows convert in the time that it takes to answer.
const BYTES_AHEAD: usize = 4096;

/// ITU-R BT.601 luma with weights in 65,536ths, rounded to nearest.
///
/// ```
/// assert_eq!(rima_core::kernels::grey::luma(255u8, 0, 0), 76);
/// ```
#[inline(always)]
pub fn luma<P: Pixel>(red: P, green: P, blue: P) -> P {
    weigh([RED, BLUE], red, green, blue)
}

/// The weights of the colours that lie before and after green.
type Outer = [u32; 2];

#[inline(always)]
fn weigh<P: Pixel>(outer: Outer, first: P, green: P, last: P) -> P {
    let sum = outer[0] * first.widen() + GREEN * green.widen() + outer[1] * last.widen();
    P::narrow((sum + HALF) >> 16)
}

/// Writes the frame that `layout` describes into `out`, grey and row after row.
pub(crate) fn gather_grey<P: Pixel>(level: Level, data: &[P], layout: Layout, out: &mut [P]) {
    let step = layout.column_stride;
    let outer = if layout.blue_first { [BLUE, RED] } else { [RED, BLUE] };
    let row_bytes = layout.shape.columns * step.max(1) * size_of::<P>();
    let ahead = match BYTES_AHEAD / row_bytes {
        0 => BYTES_AHEAD / size_of::<P>(),
        rows => layout.row_stride.wrapping_mul(rows),
    };
    dispatch!(level, simd => {
        for (row, out) in out.chunks_exact_mut(layout.shape.columns).enumerate() {
            let row = &data[row * layout.row_stride..];
            // Constant strides let the compiler vectorise the common layouts.
            let done = match (step, layout.channel_stride) {
                (3, Some(1)) => interleaved::<_, P, 3>(simd, outer, row, ahead, out),
                (4, Some(1)) => interleaved::<_, P, 4>(simd, outer, row, ahead, out),
                (1, Some(channel)) => planes(outer, row, channel, out),
                (2, None) => every_other(simd, row, ahead, out),
                (3, None) => every::<P, 3>(row, out),
                _ => 0,
            };
            for (column, out) in out.iter_mut().enumerate().skip(done) {
                let at = column * step;
                *out = match layout.channel_stride {
                    Some(channel) => weigh(outer, row[at], row[at + channel], row[at + 2 * channel]),
                    None => row[at],
                };
            }
        }
    });
}

// Each of these converts the first pixels of a row and returns how many.

#[inline(always)]
fn every<P: Pixel, const STEP: usize>(row: &[P], out: &mut [P]) -> usize {
    let pixels = row.as_chunks::<STEP>().0;
    for (out, pixel) in out.iter_mut().zip(pixels) {
        *out = pixel[0];
    }
    pixels.len()
}

#[inline(always)]
fn every_other<S: Simd, P: Pixel>(simd: S, row: &[P], ahead: usize, out: &mut [P]) -> usize {
    const LANES: usize = 32;
    let columns = out.len().min(row.len() / 2);
    if P::BITS != 8 || columns < LANES {
        return every::<P, 2>(row, out);
    }
    for vector in 0..columns.div_ceil(LANES) {
        let column = (vector * LANES).min(columns - LANES);
        prefetch(simd, &row[2 * column..][..2 * LANES], ahead);
        let bytes = cast(row[2 * column..].as_chunks().0[0], |level| level as u8);
        let pairs: u16x32<S> = u8x64::load_array(simd, bytes).bitcast();
        let (low, high) = (pairs & 0xff).split();
        for (out, level) in
            out[column..][..LANES].iter_mut().zip(low.relaxed_narrow(high).to_array())
        {
            *out = P::narrow(level.into());
        }
    }
    columns
}

#[inline(always)]
fn planes<P: Pixel>(outer: Outer, row: &[P], channel: usize, out: &mut [P]) -> usize {
    let colours = row.iter().zip(&row[channel..]).zip(&row[2 * channel..]);
    for (out, ((&first, &green), &last)) in out.iter_mut().zip(colours) {
        *out = weigh(outer, first, green, last);
    }
    out.len()
}

#[inline(always)]
fn interleaved<S: Simd, P: Pixel, const STEP: usize>(
    simd: S,
    outer: Outer,
    row: &[P],
    ahead: usize,
    out: &mut [P],
) -> usize {
    let (lanes, words) = (S::u8s::LEN, S::u32s::LEN);
    // The last load of a vector's pixels may reach a vector past them.
    let columns = out.len().min(row.len().saturating_sub(64) / STEP);
    if P::BITS != 8 || columns < lanes {
        let pixels = row.as_chunks::<STEP>().0;
        for (out, pixel) in out.iter_mut().zip(pixels) {
            *out = weigh(outer, pixel[0], pixel[1], pixel[2]);
        }
        return pixels.len();
    }
    for vector in 0..columns.div_ceil(lanes) {
        let column = (vector * lanes).min(columns - lanes);
        let pixels = &row[column * STEP..][..lanes * STEP + 64];
        prefetch(simd, &pixels[..lanes * STEP], ahead);
        let a = luma_words::<S, P, STEP>(simd, outer, pixels);
        let b = luma_words::<S, P, STEP>(simd, outer, &pixels[words * STEP..]);
        let c = luma_words::<S, P, STEP>(simd, outer, &pixels[2 * words * STEP..]);
        let d = luma_words::<S, P, STEP>(simd, outer, &pixels[3 * words * STEP..]);
        let grey = a.relaxed_narrow(b).relaxed_narrow(c.relaxed_narrow(d));
        for (out, &grey) in out[column..][..lanes].iter_mut().zip(grey.as_slice()) {
            *out = P::narrow(grey.into());
        }
    }
    columns
}

/// The luma of the first 8-bit pixels, one in each 32-bit lane.
#[inline(always)]
fn luma_words<S: Simd, P: Pixel, const STEP: usize>(
    simd: S,
    outer: Outer,
    pixels: &[P],
) -> S::u32s {
    let bytes: [u8; 64] = cast(pixels.as_chunks().0[0], |level| level as u8);
    let packed = S::u8s::from_slice(simd, &bytes[..S::u8s::LEN]);
    let words: S::u32s = if STEP == 4 {
        packed.bitcast()
    } else if S::u8s::LEN == 64 {
        let spread = S::u8s::from_fn(simd, |byte| (byte / 4 * STEP + byte % 4) as u8);
        packed.swizzle_dyn(spread).bitcast()
    } else if shuffles_bytes(simd) {
        // Narrower vectors shuffle quickly only within 16 bytes.
        let block = |at: usize| {
            u8x16::load_array(simd, cast(pixels[at..].as_chunks().0[0], |level| level as u8))
        };
        let blocks = block(0).combine(block(4 * STEP));
        let spread = S::u8s::from_fn(simd, |byte| (byte % 16 / 4 * STEP + byte % 4) as u8);
        S::u8s::from_slice(simd, &blocks.as_slice()[..S::u8s::LEN])
            .swizzle_dyn_within_blocks(spread)
            .bitcast()
    } else {
        let mut pairs = S::u64s::splat(simd, 0);
        for (pair, lane) in pairs.as_mut_slice().iter_mut().enumerate() {
            let bytes = pixels[2 * pair * STEP..].as_chunks().0[0];
            *lane = u64::from_le_bytes(cast(bytes, |level| level as u8));
        }
        (pairs & 0xffff_ffff | (pairs >> 24) << 32).bitcast()
    };
    // Green's weight does not fit 16 signed bits, so green is doubled and its weight halved.
    let red_blue: S::i16s = (words & 0x00ff_00ff).bitcast();
    let green: S::i16s = ((words >> 7) & 0x01fe).bitcast();
    let weights: S::i16s = S::u32s::splat(simd, outer[1] << 16 | outer[0]).bitcast();
    let sum =
        red_blue.pairwise_dot_product(weights) + green.pairwise_dot_product((GREEN / 2) as i16);
    (sum.cast_unsigned() + HALF) >> 16
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use super::*;
    use crate::Shape;

    #[test]
    fn interleaved_rows_follow_the_rule() {
        let shape = Shape::new(3, 150);
        for step in [3, 4] {
            let data: Vec<u8> = (0..shape.pixels() * step).map(|at| (at * at / 7) as u8).collect();
            let expected: Vec<u8> =
                data.chunks(step).map(|rgb| luma(rgb[0], rgb[1], rgb[2])).collect();
            let row_stride = step * shape.columns;
            let layout = Layout { row_stride, column_stride: step, ..Layout::rgb(shape) };
            for (_, level) in crate::simd::available() {
                let mut grey = vec![0; shape.pixels()];
                gather_grey(level, &data, layout, &mut grey);
                assert_eq!(grey, expected);
            }
        }
    }
}
