//! Coordinates along and across the glottis.
//!
//! They come from a shear by whole pixels, so nothing is interpolated and a mask maps back exactly.
//! A glottis that lies nearer to horizontal than to upright is transposed first.

use super::numbers::Spread;
use crate::Shape;

/// The direction of the glottis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axis {
    pub sideways: bool,
    /// The step across for each step along, in 256ths.
    slope: i32,
}

impl Axis {
    /// The direction in which points spread most. With a `bias`, round shapes count as upright.
    pub fn of(spread: Spread, bias: f64) -> Self {
        let upright = spread.rows - spread.columns + bias * (spread.rows + spread.columns);
        let slant = 2.0 * spread.both;
        let run = upright.abs() + libm::sqrt(upright * upright + slant * slant);
        let slope = if run > 0.0 { libm::floor(256.0 * slant / run + 0.5) } else { 0.0 };
        Self { sideways: upright < 0.0, slope: slope as i32 }
    }

    /// The axis's length for each step along it.
    pub fn stretch(self) -> f64 {
        libm::sqrt(f64::from(65_536 + self.slope * self.slope)) / 256.0
    }

    /// Turns (row, column) into (along, across) before the shear, and back.
    #[inline(always)]
    pub fn turn<T>(self, (first, second): (T, T)) -> (T, T) {
        if self.sideways { (second, first) } else { (first, second) }
    }

    #[inline(always)]
    pub fn shear(self, along: i32) -> i32 {
        (self.slope * along + 128) >> 8
    }

    /// The place along and across of a pixel, which is (row, column).
    pub fn sheared(self, (row, column): (usize, usize)) -> (i32, i32) {
        let (along, across) = self.turn((row as i32, column as i32));
        (along, across - self.shear(along))
    }

    /// The smallest zone that holds the pixels.
    pub fn zone_of(self, pixels: impl Iterator<Item = (usize, usize)>) -> Zone {
        let mut zone = Zone { top: i32::MAX, bottom: 0, left: i32::MAX, right: i32::MIN };
        for (along, across) in pixels.map(|pixel| self.sheared(pixel)) {
            zone.top = zone.top.min(along);
            zone.bottom = zone.bottom.max(along + 1);
            zone.left = zone.left.min(across);
            zone.right = zone.right.max(across + 1);
        }
        zone
    }
}

/// A box in sheared coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zone {
    pub top: i32,
    pub bottom: i32,
    pub left: i32,
    pub right: i32,
}

impl Zone {
    pub fn shape(self) -> Shape {
        Shape::new((self.bottom - self.top) as usize, (self.right - self.left) as usize)
    }

    pub fn holds(self, (along, across): (i32, i32)) -> bool {
        (self.top..self.bottom).contains(&along) && (self.left..self.right).contains(&across)
    }

    pub fn grown(self, along: usize, across: usize) -> Self {
        let (along, across) = (along as i32, across as i32);
        Self {
            top: self.top - along,
            bottom: self.bottom + along,
            left: self.left - across,
            right: self.right + across,
        }
    }
}
