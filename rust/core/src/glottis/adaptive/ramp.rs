//! From a camera's grey levels to bytes. Everything after this is the same at any bit depth.

use fearless_simd::dispatch;

use super::numbers::whole;
use crate::{Level, Pixel};

/// The byte that the glottis's floor becomes. The room below it keeps the noise symmetric.
pub const FLOOR: u8 = 32;
/// The bytes from the floor up to the folds.
pub const CONTRAST: f64 = 160.0;

/// A share of the contrast, in bytes.
pub fn of_contrast(share: f64) -> u8 {
    whole(share * CONTRAST).min(255) as u8
}

/// A level on the 16-bit scale, in which all levels are kept.
#[inline(always)]
pub fn scaled<P: Pixel>(pixel: P) -> u16 {
    (pixel.widen() << (16 - P::BITS)) as u16
}

/// The grey levels of the open glottis and of the folds beside it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Levels {
    pub floor: f64,
    pub tissue: f64,
}

impl Levels {
    pub fn contrast(self) -> f64 {
        self.tissue - self.floor
    }

    /// The ramp that puts the floor at [`FLOOR`] and the folds [`CONTRAST`] above it.
    pub fn ramp(self) -> Ramp {
        let per_byte = self.contrast() / CONTRAST;
        Ramp::new(self.floor - f64::from(FLOOR) * per_byte, 255.0 * per_byte)
    }

    /// The level that [`ramp`](Self::ramp) turns into `byte`.
    pub fn level_of(self, byte: f64) -> f64 {
        // The ramp rounds down, so a byte stands for the levels half a step above it.
        self.floor + (byte + 0.5 - f64::from(FLOOR)) * self.contrast() / CONTRAST
    }
}

/// A straight line from levels to bytes, in 16-bit arithmetic, which every SIMD level is quick at.
#[derive(Clone, Copy, Default)]
pub struct Ramp {
    zero: u16,
    span: u16,
    shift: u32,
    gain: u16,
    lift: u16,
}

impl Ramp {
    /// Turns the levels from `black` to `black + range` into 0 to 255.
    pub fn new(black: f64, range: f64) -> Self {
        let slope = 255.0 / range.max(1.0);
        let span = (whole(range) + 1).min(65_535) as u16;
        let shift = span.leading_zeros();
        Self {
            zero: whole(black).min(65_535) as u16,
            span,
            shift,
            gain: whole(slope * f64::from(65_536 >> shift)) as u16,
            lift: whole(-black * slope).min(255) as u16,
        }
    }

    pub fn apply<P: Pixel>(self, level: Level, pixels: &[P], out: &mut [u8]) {
        let Self { zero, span, shift, gain, lift } = self;
        dispatch!(level, _simd => {
            for (out, &pixel) in out.iter_mut().zip(pixels) {
                let above = scaled(pixel).saturating_sub(zero).min(span) << shift;
                let byte = ((u32::from(above) * u32::from(gain)) >> 16) as u16;
                *out = (byte + lift).min(255) as u8;
            }
        });
    }
}
