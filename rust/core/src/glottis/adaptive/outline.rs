//! What a frame's mask is made from.

use super::edge::{BINS, Bins};
use super::outliner::Look;
use crate::{Rect, Shape};

pub const ALL_BINS: Rect = Shape::new(BINS, BINS).whole();

/// A threshold for each bin of a patch, and what the outliner thought of it.
pub struct Outline {
    /// In the frame's levels.
    pub thresholds: Bins,
    /// The bins in which the glottis may be.
    pub extent: Rect,
    pub opinion: Opinion,
}

impl Outline {
    pub fn new() -> Self {
        Self {
            thresholds: [[0.0; BINS]; BINS],
            extent: Rect::default(),
            opinion: Opinion::default(),
        }
    }
}

/// The numbers of a [`Look`] that can be averaged over key frames.
#[derive(Clone, Copy, Default)]
pub struct Opinion {
    /// In the frame's levels.
    pub light: f32,
    pub contrast: f32,
    pub odds: f32,
    pub open: f32,
    pub quality: f32,
}

impl Opinion {
    pub fn of(Look { peak, contrast, .. }: &Look, light: f32) -> Self {
        Self {
            light,
            contrast: contrast * light,
            odds: peak.odds,
            open: peak.open,
            quality: peak.quality,
        }
    }

    /// Under `gain` times the light.
    pub fn scaled(self, gain: f32) -> Self {
        Self { light: gain * self.light, contrast: gain * self.contrast, ..self }
    }

    pub fn add(&mut self, other: Self, weight: f32) {
        self.light += weight * other.light;
        self.contrast += weight * other.contrast;
        self.odds += weight * other.odds;
        self.open += weight * other.open;
        self.quality += weight * other.quality;
    }
}
