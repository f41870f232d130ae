//! Rows as cameras store them, to rows of grey levels.
//!
//! Each function fills as much of `out` as `stored` has pixels for.

use fearless_simd::dispatch;

use super::grey::luma;
use crate::Level;

/// Two 12-bit samples from every three bytes, high bits first.
///
/// ```
/// use rima_core::{kernels::unpack::twelve_bits, simd};
///
/// let mut samples = [0; 2];
/// for (_, level) in simd::available() {
///     twelve_bits(level, &[0xab, 0xcd, 0xef], &mut samples);
///     assert_eq!(samples, [0xabc, 0xdef]);
/// }
/// ```
pub fn twelve_bits(level: Level, stored: &[u8], out: &mut [u16]) {
    dispatch!(level, _simd => {
        for (pair, bytes) in out.as_chunks_mut::<2>().0.iter_mut().zip(stored.as_chunks::<3>().0) {
            let [first, shared, last] = bytes.map(u16::from);
            *pair = [first << 4 | shared >> 4, (shared & 0xf) << 8 | last];
        }
    });
}

/// Grey from pixels of `STEP` bytes that start with blue, green and red.
pub fn blue_first<const STEP: usize>(level: Level, stored: &[u8], out: &mut [u8]) {
    dispatch!(level, _simd => {
        for (out, pixel) in out.iter_mut().zip(stored.as_chunks::<STEP>().0) {
            *out = luma(pixel[2], pixel[1], pixel[0]);
        }
    });
}

/// Grey from indices into a palette.
pub fn palette(levels: &[u8; 256], stored: &[u8], out: &mut [u8]) {
    for (out, &index) in out.iter_mut().zip(stored) {
        *out = levels[usize::from(index)];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blue_comes_first() {
        for (_, level) in crate::simd::available() {
            let mut grey = [0; 2];
            blue_first::<3>(level, &[255, 0, 0, 0, 0, 255], &mut grey);
            assert_eq!(grey, [29, 76]);
        }
    }
}
