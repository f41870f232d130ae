//! What a frame's mask is made from.

use super::edge::{BINS, Bins};
use super::outliner::Prediction;
use crate::{Rect, Shape};

pub const ALL_BINS: Rect = Shape::new(BINS, BINS).whole();

/// A threshold for each bin of a patch, and what the outliner thought of it.
pub struct Outline {
    /// In the frame's levels.
    pub thresholds: Bins,
    /// The bins in which the glottis may be.
    pub extent: Rect,
    pub scores: Scores,
}

impl Outline {
    pub fn new() -> Self {
        Self { thresholds: [[0.0; BINS]; BINS], extent: Rect::default(), scores: Scores::default() }
    }
}

/// The numbers of a [`Prediction`] that can be averaged over key frames.
#[derive(Clone, Copy, Default)]
pub struct Scores {
    /// In the frame's levels.
    pub light: f32,
    pub contrast: f32,
    pub logit: f32,
    pub open: f32,
}

impl Scores {
    pub fn of(Prediction { peak, contrast, .. }: &Prediction, light: f32) -> Self {
        Self { light, contrast: contrast * light, logit: peak.logit, open: peak.open }
    }

    /// Under `gain` times the light.
    pub fn scaled(self, gain: f32) -> Self {
        Self { light: gain * self.light, contrast: gain * self.contrast, ..self }
    }

    pub fn add(&mut self, other: Self, weight: f32) {
        self.light += weight * other.light;
        self.contrast += weight * other.contrast;
        self.logit += weight * other.logit;
        self.open += weight * other.open;
    }
}
