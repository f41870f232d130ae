//! Labels from thresholds. A pixel's label is the number of thresholds below it.

use fearless_simd::dispatch;

use crate::{Error, Level, Result};

/// The most thresholds whose labels fit a byte.
pub const MAX_THRESHOLDS: usize = u8::MAX as usize;

/// Pixels that meet all the thresholds while they are in registers.
const GROUP: usize = 128;

/// Writes each pixel's label.
///
/// ```
/// let mut labels = [0; 4];
/// let level = rima_core::simd::best();
/// rima_core::kernels::classify::classify(level, &[5u16, 6, 900, 901], &[5, 900], &mut labels)?;
/// assert_eq!(labels, [0, 1, 1, 2]);
/// # Ok::<(), rima_core::Error>(())
/// ```
pub fn classify<T: Copy + PartialOrd>(
    level: Level,
    pixels: &[T],
    thresholds: &[T],
    labels: &mut [u8],
) -> Result<()> {
    check(thresholds)?;
    if labels.len() != pixels.len() {
        return Err(Error::Length { expected: pixels.len(), found: labels.len() });
    }
    let (groups, rest) = pixels.as_chunks::<GROUP>();
    let (group_labels, rest_labels) = labels.as_chunks_mut::<GROUP>();
    dispatch!(level, _simd => {
        for (labels, group) in group_labels.iter_mut().zip(groups) {
            *labels = labels_of(group, thresholds);
        }
    });
    for (label, &pixel) in rest_labels.iter_mut().zip(rest) {
        [*label] = labels_of(&[pixel], thresholds);
    }
    Ok(())
}

/// Replaces each pixel by its label.
pub fn classify_in_place(level: Level, pixels: &mut [u8], thresholds: &[u8]) -> Result<()> {
    check(thresholds)?;
    let (groups, rest) = pixels.as_chunks_mut::<GROUP>();
    dispatch!(level, _simd => {
        for group in groups {
            *group = labels_of(group, thresholds);
        }
    });
    for pixel in rest {
        [*pixel] = labels_of(&[*pixel], thresholds);
    }
    Ok(())
}

fn check<T>(thresholds: &[T]) -> Result<()> {
    if thresholds.len() > MAX_THRESHOLDS {
        return Err(Error::Invalid("labels are bytes, so there may be at most 255 thresholds"));
    }
    Ok(())
}

#[inline(always)]
fn labels_of<T: Copy + PartialOrd, const N: usize>(pixels: &[T; N], thresholds: &[T]) -> [u8; N] {
    let mut labels = [0; N];
    for &threshold in thresholds {
        for (label, &pixel) in labels.iter_mut().zip(pixels) {
            *label += u8::from(pixel > threshold);
        }
    }
    labels
}
