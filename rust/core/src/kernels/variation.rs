//! Temporal total variation: each pixel's summed absolute change from one frame to the next.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16, u8x64, u16x32, u32x16};

use super::lanes::{cast, prefetch, shuffles_bytes};
use crate::{Error, Image, Level, Pixel, Rect, Result, Shape, Video};

/// The changes summed in registers at a time. More would exceed the ways of the first-level cache,
/// since frames usually lie a power of two apart.
const GROUP: usize = 8;
/// The pixels whose sums stay in the second-level cache while the frames go by.
const BAND_PIXELS: usize = 1 << 16;
/// The pixels of each frame that are made grey at a time.
const STRIP_PIXELS: usize = 1 << 14;

/// A map from levels to bytes, applied before frames are compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Curve {
    /// The low bits that a 16-bit level loses first. What is still above 255 counts as 255.
    pub shift: u32,
    /// The byte for each level.
    pub table: [u8; 256],
}

/// The sum in progress, which goes in short steps.
///
/// ```
/// use rima_core::kernels::variation::Variation;
/// use rima_core::{Shape, Video, simd};
///
/// let video = Video::new(&[0u8, 7, 5, 7, 1, 7], Shape::new(1, 2))?;
/// let (mut variation, mut sums) = (Variation::default(), [0; 2]);
/// while variation.step(simd::best(), video, video.shape().whole(), None, &mut sums)? {}
/// assert_eq!(sums, [9, 0]);
/// # Ok::<(), rima_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Variation<P> {
    row: usize,
    frame: usize,
    grey: [Vec<P>; GROUP + 1],
}

impl<P: Pixel> Variation<P> {
    /// Goes back to the start.
    pub fn restart(&mut self) {
        (self.row, self.frame) = (0, 0);
    }

    /// Works on up to half a million values, and returns whether there are more. Once there are
    /// none, `sums` holds the variation inside `rect`, row after row, modulo 2³².
    pub fn step(
        &mut self,
        level: Level,
        video: Video<'_, P>,
        rect: Rect,
        curve: Option<&Curve>,
        sums: &mut [u32],
    ) -> Result<bool> {
        let shape = video.shape().check(rect)?.shape();
        if video.len() < 2 {
            return Err(Error::TooFewFrames { needed: 2, found: video.len() });
        }
        if sums.len() != shape.pixels() {
            return Err(Error::Length { expected: shape.pixels(), found: sums.len() });
        }
        let cost = if curve.is_some() { 2 } else { size_of::<P>() };
        let band_rows = (BAND_PIXELS / cost).div_ceil(shape.columns);
        // Grey frames are borrowed, which leaves the buffer empty, and need no strips.
        video.frame(0).grey(level, Shape::new(1, 1).whole(), &mut self.grey[0]);
        let strip_rows =
            if self.grey[0].is_empty() { band_rows } else { STRIP_PIXELS.div_ceil(shape.columns) };
        let band_end = shape.rows.min(self.row + band_rows);
        let band = &mut sums[self.row * shape.columns..band_end * shape.columns];
        if self.frame == 0 {
            band.fill(0);
        }
        let frames = video.slice(self.frame..self.frame + GROUP + 1);
        let tops = (rect.top + self.row..).step_by(strip_rows);
        for (top, sums) in tops.zip(band.chunks_mut(strip_rows * shape.columns)) {
            let strip = Rect { top, bottom: top + sums.len() / shape.columns, ..rect };
            let mut images = [Image::strided(&[], strip.shape(), 0); GROUP + 1];
            for (index, buffer) in self.grey.iter_mut().enumerate().take(frames.len()) {
                images[index] = frames.frame(index).grey(level, strip, buffer);
            }
            // A frame that is repeated adds no change.
            let last = images[frames.len() - 1];
            images[frames.len()..].fill(last);
            match curve {
                Some(curve) => {
                    dispatch!(level, simd => add_changes(simd, &images, Some(curve), sums))
                }
                None => dispatch!(level, simd => add_changes(simd, &images, None, sums)),
            }
        }
        self.frame += GROUP;
        if self.frame + 1 >= video.len() {
            (self.row, self.frame) = (band_end, 0);
        }
        Ok(self.row < shape.rows)
    }
}

const LANES: usize = 64;
const BYTES_AHEAD: usize = 512;

/// The same pixels of each frame in a group.
type Group<'a, P> = [&'a [P]; GROUP + 1];

#[inline(always)]
fn add_changes<S: Simd, P: Pixel>(
    simd: S,
    images: &[Image<'_, P>; GROUP + 1],
    curve: Option<&Curve>,
    sums: &mut [u32],
) {
    let columns = images[0].shape().columns;
    let width = columns.max(LANES);
    for (row, sums) in sums.chunks_exact_mut(columns).enumerate() {
        let mut rows: Group<'_, P> = [&[]; GROUP + 1];
        let mut padded;
        if columns < LANES {
            padded = [[P::default(); LANES]; GROUP + 1];
            for ((slot, image), padded) in rows.iter_mut().zip(images).zip(&mut padded) {
                padded[..columns].copy_from_slice(image.row(row));
                *slot = &padded[..width];
            }
        } else {
            for (slot, image) in rows.iter_mut().zip(images) {
                *slot = &image.row(row)[..width];
            }
        }
        for first in (0..columns).step_by(LANES) {
            // The last vector overlaps the one before, and only its new lanes are added.
            let column = first.min(width - LANES);
            let mut pixels = rows;
            for pixels in &mut pixels {
                *pixels = &pixels[column..column + LANES];
            }
            // The first frame was the last of the group before, and is still in the cache.
            for pixels in &pixels[1..] {
                prefetch(simd, pixels, BYTES_AHEAD / size_of::<P>());
            }
            let changes = if P::BITS == 8 || curve.is_some() {
                byte_changes(simd, pixels, curve)
            } else {
                word_changes(simd, pixels)
            };
            if columns < LANES {
                for (sum, change) in
                    sums.iter_mut().zip(changes.map(SimdBase::to_array).as_flattened())
                {
                    *sum = sum.wrapping_add(*change);
                }
                continue;
            }
            let sums = &mut sums[column..column + LANES];
            for (part, mut change) in changes.into_iter().enumerate() {
                if column < first {
                    let lanes = u32x16::from_fn(simd, |lane| (16 * part + lane) as u32);
                    change = lanes
                        .simd_lt((first - column) as u32)
                        .select(u32x16::splat(simd, 0), change);
                }
                let sums = &mut sums[16 * part..][..16];
                (u32x16::from_slice(simd, sums) + change).store_slice(sums);
            }
        }
    }
}

#[inline(always)]
fn byte_changes<S: Simd, P: Pixel>(
    simd: S,
    pixels: Group<'_, P>,
    curve: Option<&Curve>,
) -> [u32x16<S>; 4] {
    // Pairs of bytes are added as words. The odd bytes' sum then tells the even ones'.
    let (mut pairs, mut odd) = (u16x32::splat(simd, 0), u16x32::splat(simd, 0));
    let mut before = bytes(simd, pixels[0], curve);
    for pixels in &pixels[1..] {
        let now = bytes(simd, pixels, curve);
        let change: u16x32<S> = (now.max(before) - now.min(before)).bitcast();
        (pairs, odd, before) = (pairs + change, odd + (change >> 8), now);
    }
    let (low, high) = (pairs - (odd << 8)).interleave(odd);
    let ((a, b), (c, d)) = (low.widen(), high.widen());
    [a, b, c, d]
}

#[inline(always)]
fn word_changes<S: Simd, P: Pixel>(simd: S, pixels: Group<'_, P>) -> [u32x16<S>; 4] {
    let mut sums = [u32x16::splat(simd, 0); 4];
    for half in 0..2 {
        let (mut pairs, mut odd) = (u32x16::splat(simd, 0), u32x16::splat(simd, 0));
        let mut before = words(simd, &pixels[0][32 * half..]);
        for pixels in &pixels[1..] {
            let now = words(simd, &pixels[32 * half..]);
            let change: u32x16<S> =
                (now.saturating_sub(before) | before.saturating_sub(now)).bitcast();
            (pairs, odd, before) = (pairs + change, odd + (change >> 16), now);
        }
        (sums[2 * half], sums[2 * half + 1]) = (pairs - (odd << 16)).interleave(odd);
    }
    sums
}

#[inline(always)]
fn words<S: Simd, P: Pixel>(simd: S, pixels: &[P]) -> u16x32<S> {
    u16x32::load_array(simd, cast(pixels.as_chunks().0[0], |level| level as u16))
}

/// The first pixels, through the curve if there is one.
#[inline(always)]
fn bytes<S: Simd, P: Pixel>(simd: S, pixels: &[P], curve: Option<&Curve>) -> u8x64<S> {
    let levels = if P::BITS == 8 {
        u8x64::load_array(simd, cast(pixels.as_chunks().0[0], |level| level as u8))
    } else {
        let shift = curve.map_or(0, |curve| curve.shift);
        (words(simd, pixels) >> shift).saturating_narrow(words(simd, &pixels[32..]) >> shift)
    };
    match curve {
        Some(curve) => look_up(simd, &curve.table, levels),
        None => levels,
    }
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &[u8; 256], levels: u8x64<S>) -> u8x64<S> {
    if !shuffles_bytes(simd) {
        let mut levels = levels.to_array();
        for level in &mut levels {
            *level = table[usize::from(*level)];
        }
        return u8x64::load_array(simd, levels);
    }
    if S::u8s::LEN == LANES {
        let quarters = table.as_chunks::<64>().0;
        let low =
            u8x64::load_array(simd, quarters[0]).concat_swizzle_dyn(quarters[1], levels & 127);
        let high =
            u8x64::load_array(simd, quarters[2]).concat_swizzle_dyn(quarters[3], levels & 127);
        return levels.simd_lt(128).select(low, high);
    }
    // Narrower vectors look up 16 bytes at a time, and each high bit then chooses between two.
    let mut out = levels;
    for part in out.as_mut_slice().chunks_exact_mut(S::u8s::LEN) {
        let levels = S::u8s::from_slice(simd, part);
        let mut found = [levels; 16];
        for (found, &sixteen) in found.iter_mut().zip(table.as_chunks().0) {
            let sixteen = S::u8s::block_splat(u8x16::load_array(simd, sixteen));
            *found = sixteen.swizzle_dyn_within_blocks(levels & 15);
        }
        for bit in 4..8 {
            let set = (levels << (7 - bit)).cast_signed().simd_lt(0);
            for pair in 0..1 << (7 - bit) {
                found[pair] = set.select(found[2 * pair + 1], found[2 * pair]);
            }
        }
        found[0].store_slice(part);
    }
    out
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    fn agrees_with_a_plain_sum<P: Pixel>(shape: Shape, curve: Option<&Curve>) {
        let (frames, pixels) = (12, shape.pixels());
        let level = |at: usize| P::narrow(((at * at) as u32).wrapping_mul(2_654_435_761) >> 11);
        let data: Vec<P> = (0..frames * pixels).map(level).collect();
        let value = |at: usize| match curve {
            Some(curve) => curve.table[(data[at].widen() >> curve.shift).min(255) as usize].into(),
            None => data[at].widen(),
        };
        let expected: Vec<u32> = (0..pixels)
            .map(|at| {
                (1..frames)
                    .map(|n| value(n * pixels + at).abs_diff(value((n - 1) * pixels + at)))
                    .sum()
            })
            .collect();
        let video = Video::new(&data, shape).unwrap();
        for (name, level) in crate::simd::available() {
            let (mut variation, mut sums) = (Variation::default(), vec![7; pixels]);
            while variation.step(level, video, shape.whole(), curve, &mut sums).unwrap() {}
            assert_eq!(sums, expected, "{shape} at {name}");
        }
    }

    #[test]
    fn equals_summing_each_change() {
        let table = core::array::from_fn(|level| (level * 37) as u8);
        for shape in [Shape::new(3, 5), Shape::new(2, 150)] {
            agrees_with_a_plain_sum::<u8>(shape, None);
            agrees_with_a_plain_sum::<u16>(shape, None);
            agrees_with_a_plain_sum::<u8>(shape, Some(&Curve { shift: 0, table }));
            agrees_with_a_plain_sum::<u16>(shape, Some(&Curve { shift: 7, table }));
        }
    }
}
