//! Counting the pixels of each level.

#[cfg(target_arch = "x86_64")]
mod bit_planes;

use alloc::vec::Vec;

use fearless_simd::dispatch;

use crate::{Error, Level, Result};

/// Neighbours often share a level, and each addition to a counter waits for the one before it.
/// Taking turns among tables lets them overlap.
const TABLES: usize = 8;

/// Adds 8-bit pixels to `counts`.
///
/// ```
/// let mut counts = [0; 256];
/// rima_core::kernels::histogram::count_u8(rima_core::simd::best(), &[1, 3, 1], &mut counts);
/// assert_eq!(counts[..4], [0, 2, 0, 1]);
/// ```
pub fn count_u8(level: Level, pixels: &[u8], counts: &mut [u64; 256]) {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(simd) => count_by_tables(bit_planes::count(simd, pixels, counts), counts),
        _ => count_by_tables(pixels, counts),
    }
}

fn count_by_tables(pixels: &[u8], counts: &mut [u64; 256]) {
    // No 32-bit counter can overflow within a part.
    for part in pixels.chunks(1 << 30) {
        // The padding keeps one level's counters from lying a multiple of 4 KiB apart.
        let mut tables = [[0u32; 256 + 16]; TABLES];
        let (groups, rest) = part.as_chunks::<{ 2 * TABLES }>();
        for group in groups {
            for (index, &pixel) in group.iter().enumerate() {
                tables[index % TABLES][usize::from(pixel)] += 1;
            }
        }
        for &pixel in rest {
            tables[0][usize::from(pixel)] += 1;
        }
        for table in &tables {
            for (count, &more) in counts.iter_mut().zip(table) {
                *count += u64::from(more);
            }
        }
    }
}

/// Adds 16-bit pixels to `counts`, which grows to hold the brightest.
pub fn count_u16(level: Level, pixels: &[u16], counts: &mut Vec<u64>) {
    for part in pixels.chunks(1 << 13) {
        let brightest =
            dispatch!(level, _simd => part.iter().fold(0, |top, &pixel| pixel.max(top)));
        counts.resize(counts.len().max(usize::from(brightest) + 1), 0);
        let counts = counts.as_mut_slice();
        // Four distant places at a time, for the same reason as the tables above.
        let quarter = part.len() / 4;
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| &part[index * quarter..][..quarter]);
        for index in 0..quarter {
            for pixel in [a[index], b[index], c[index], d[index]] {
                counts[usize::from(pixel)] += 1;
            }
        }
        for &pixel in &part[4 * quarter..] {
            counts[usize::from(pixel)] += 1;
        }
    }
}

/// Turns floats into levels that can be counted: `(value - low) * scale`, which must lie within
/// 16 bits, rounded to nearest with ties to even.
pub fn quantise<T: Copy + Into<f64>>(
    level: Level,
    values: &[T],
    low: f64,
    scale: f64,
    out: &mut [u16],
) -> Result<()> {
    // Adding this leaves the rounded number in the low bits. Unlike a cast, it vectorises.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    if out.len() != values.len() {
        return Err(Error::Length { expected: values.len(), found: out.len() });
    }
    dispatch!(level, _simd => {
        for (out, &value) in out.iter_mut().zip(values) {
            *out = ((value.into() - low) * scale + ROUNDER).to_bits() as u16;
        }
    });
    Ok(())
}
