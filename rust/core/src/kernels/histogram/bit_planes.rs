//! Counting bytes without a store for each, where one instruction counts the bits of a vector.
//!
//! 512 pixels become eight vectors, each with one bit of every pixel. From these come 16 masks for
//! the values of the upper four bits and 16 for the lower, and a level's count is the number of
//! bits in which its two masks agree.

use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

use fearless_simd::prelude::*;
use fearless_simd::{Avx512, u8x64, u64x8};

/// The pixels in one set of planes.
const SET: usize = 512;
/// The sets that are summed in registers.
const SETS: usize = 8;

/// Adds most of the pixels to `counts`, and returns the rest.
pub(super) fn count<'a>(simd: Avx512, pixels: &'a [u8], counts: &mut [u64; 256]) -> &'a [u8] {
    let (groups, rest) = pixels.as_chunks::<{ SET * SETS }>();
    simd.vectorize(
        #[inline(always)]
        || {
            let zero = u64x8::splat(simd, 0);
            let mut sums = [[zero; 16]; 16];
            let (mut lower, mut upper) = ([[zero; SETS]; 16], [[zero; SETS]; 16]);
            for group in groups {
                for (set, pixels) in group.as_chunks::<SET>().0.iter().enumerate() {
                    let [a, b, c, d, e, f, g, h] = planes(simd, pixels);
                    write_masks([a, b, c, d], set, &mut lower);
                    write_masks([e, f, g, h], set, &mut upper);
                }
                for (part, (sums, upper)) in sums.iter_mut().zip(&upper).enumerate() {
                    fetch(simd, group.as_ptr().wrapping_add(2 * group.len() + 256 * part));
                    add_agreements(upper, &lower, sums);
                }
            }
            for (count, sum) in counts.iter_mut().zip(sums.as_flattened()) {
                *count += sum.reduce_sum();
            }
        },
    );
    rest
}

fearless_simd::kernel!(
    /// Asks for 256 bytes, so that memory is read while bits are counted. Any address will do.
    #[inline(always)]
    fn fetch(simd: Avx512, bytes: *const u8) {
        for line in 0..4 {
            _mm_prefetch::<_MM_HINT_T1>(bytes.wrapping_add(64 * line).cast());
        }
    }
);

/// Transposes the bits of eight bytes, one from each vector. The pixels' order does not matter.
#[inline(always)]
fn planes<S: Simd>(simd: S, pixels: &[u8; SET]) -> [u64x8<S>; 8] {
    let mut planes = [u64x8::splat(simd, 0); 8];
    for (plane, bytes) in planes.iter_mut().zip(pixels.as_chunks::<64>().0) {
        *plane = u8x64::from_slice(simd, bytes).bitcast();
    }
    swap_bits::<S, 1>(simd, &mut planes, 0x55);
    swap_bits::<S, 2>(simd, &mut planes, 0x33);
    swap_bits::<S, 4>(simd, &mut planes, 0x0f);
    planes
}

#[inline(always)]
fn swap_bits<S: Simd, const DISTANCE: usize>(simd: S, planes: &mut [u64x8<S>; 8], kept: u8) {
    let kept = u64x8::splat(simd, u64::from_ne_bytes([kept; 8]));
    for pair in 0..4 {
        let index = pair / DISTANCE * 2 * DISTANCE + pair % DISTANCE;
        let (a, b) = (planes[index], planes[index + DISTANCE]);
        planes[index] = (a & kept) | ((b << DISTANCE as u32) & !kept);
        planes[index + DISTANCE] = ((a >> DISTANCE as u32) & kept) | (b & !kept);
    }
}

#[inline(always)]
fn write_masks<S: Simd>(
    [a, b, c, d]: [u64x8<S>; 4],
    set: usize,
    masks: &mut [[u64x8<S>; SETS]; 16],
) {
    let (low, high) = ([!a & !b, a & !b, !a & b, a & b], [!c & !d, c & !d, !c & d, c & d]);
    for (value, masks) in masks.iter_mut().enumerate() {
        masks[set] = low[value % 4] & high[value / 4];
    }
}

#[inline(always)]
fn add_agreements<S: Simd>(
    upper: &[u64x8<S>; SETS],
    lower: &[[u64x8<S>; SETS]; 16],
    sums: &mut [u64x8<S>; 16],
) {
    let mut any = upper[0];
    for &mask in upper {
        any |= mask;
    }
    // A few rows of a picture seldom span the whole scale.
    if any.reduce_max() > 0 {
        for (sum, lower) in sums.iter_mut().zip(lower) {
            for set in 0..SETS {
                *sum += (upper[set] & lower[set]).count_ones();
            }
        }
    }
}
