//! Segmenting still images by their histogram.
//!
//! [`segment`] does it all for an 8-bit image. Its stages can be called alone: [`smooth_rows`], then
//! [`kernels::histogram`](crate::kernels::histogram), then one of [`gunmm`], [`plateau`],
//! [`mixture`] and [`otsu`], then [`kernels::classify`](crate::kernels::classify).
//!
//! A threshold `t` parts the levels `x <= t` from `x > t`, and label 0 is the darkest.

pub mod compatible;
pub mod gunmm;
pub mod mixture;
pub mod otsu;
mod partition;
pub mod plateau;
mod profile;
mod rules;
mod settings;
mod smooth;

use alloc::vec::Vec;

pub use settings::{MAX_CLASSES, Settings};
pub use smooth::{Smoothing, is_scrambled, smooth_rows};

use crate::kernels::classify::classify_in_place;
use crate::kernels::histogram::count_u8;
use crate::{Error, Image, Level, Result};

/// What a method reads from a histogram, in bins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cuts {
    /// The last bin of each class but the brightest, rising.
    pub thresholds: Vec<usize>,
    /// The first and last bin of each plateau found.
    pub plateaus: Vec<[usize; 2]>,
}

/// Segments an 8-bit image by the default method. Fills `labels` and returns the thresholds.
///
/// It always smooths. A caller whose pixels may be unrelated to their neighbours asks
/// [`is_scrambled`] and [`gunmm::has_clear_humps`] whether to do without.
///
/// Beside `labels`, its memory is 34 rows for smoothing and then a few tables of 256 entries.
///
/// ```
/// use rima_core::threshold::{Settings, segment};
/// use rima_core::{Image, Shape, simd};
///
/// let pixels = [[40, 40, 200, 200]; 3].concat();
/// let image = Image::new(&pixels, Shape::new(3, 4))?;
/// let mut labels = [0; 12];
/// assert_eq!(segment(simd::best(), image, &Settings::default(), &mut labels)?, [120]);
/// assert_eq!(labels[..4], [0, 0, 1, 1]);
/// # Ok::<(), rima_core::Error>(())
/// ```
pub fn segment(
    level: Level,
    image: Image<'_, u8>,
    settings: &Settings,
    labels: &mut [u8],
) -> Result<Vec<u8>> {
    if labels.len() != image.shape().pixels() {
        return Err(Error::Length { expected: image.shape().pixels(), found: labels.len() });
    }
    smooth_rows(level, image, Smoothing::MedianTwice, 0, labels)?;
    let mut histogram = [0; 256];
    count_u8(level, labels, &mut histogram);
    let cuts = gunmm::cuts(&histogram, settings)?;
    let thresholds: Vec<u8> = cuts.thresholds.iter().map(|&bin| bin as u8).collect();
    classify_in_place(level, labels, &thresholds)?;
    Ok(thresholds)
}

/// The bins that hold a pixel.
fn occupied(histogram: &[u64]) -> Result<Vec<usize>> {
    let levels: Vec<_> = (0..histogram.len()).filter(|&bin| histogram[bin] > 0).collect();
    if levels.is_empty() {
        return Err(Error::Invalid("there is no pixel to segment"));
    }
    Ok(levels)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shape;

    #[test]
    fn noisy_stripes_get_a_class_each() {
        let shape = Shape::new(70, 150);
        let stripe = |pixel: usize| (pixel % 150 / 50) as u8;
        let noise = |pixel: usize| ((pixel * pixel) as u32).wrapping_mul(2_654_435_761) >> 28;
        let pixels: Vec<_> =
            (0..shape.pixels()).map(|pixel| 30 + 70 * stripe(pixel) + noise(pixel) as u8).collect();
        let expected: Vec<_> = (0..shape.pixels()).map(stripe).collect();
        for (name, level) in crate::simd::available() {
            let mut labels = pixels.clone();
            let image = Image::new(&pixels, shape).unwrap();
            segment(level, image, &Settings::default(), &mut labels).unwrap();
            assert!(labels == expected, "at {name}");
        }
    }
}
