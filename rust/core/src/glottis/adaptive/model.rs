//! What a block's frames are classified with, and how one model follows on from the last.

use alloc::vec;
use alloc::vec::Vec;

use super::Adaptive;
use super::axis::{Axis, Zone};
use super::constants::*;
use super::locate::Sighting;
use super::patch::{Patch, Size};
use super::ramp::Levels;
use super::scene::Scene;

/// Where a glottis is and how it looks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Glottis {
    pub sighting: Sighting,
    pub axis: Axis,
    pub zone: Zone,
    pub size: Size,
    pub levels: Levels,
}

impl Glottis {
    pub fn patch(&self, method: &Adaptive) -> Option<Patch> {
        let gap = GAP * self.size.width + GAP_PIXELS;
        Patch::new(self.axis, self.zone, self.size, gap, method.bounds, method.room)
    }
}

/// The adaptive method's model of one block.
pub struct Model {
    pub(super) glottis: Option<Glottis>,
    pub(super) patch: Option<Patch>,
    /// The levels to ease in from.
    earlier: Levels,
    /// For each cell, how much a dark pixel there speaks for the glottis.
    pub(super) weights: Vec<u8>,
    pub(super) scene: Scene,
}

impl Model {
    pub(super) fn new(method: &Adaptive) -> Self {
        Self {
            glottis: None,
            patch: None,
            earlier: Levels::default(),
            weights: vec![0; method.grid.map().pixels()],
            scene: Scene::new(),
        }
    }

    /// Becomes the model of a block in which `seen` was found, after `previous`.
    pub(super) fn join(&mut self, method: &Adaptive, previous: &Self, seen: &Self) {
        let same_place = previous.weights.iter().zip(&seen.weights).any(|(&a, &b)| a.min(b) > 0);
        let (source, glottis, earlier) = match (previous.glottis, seen.glottis) {
            (Some(old), Some(new)) if same_place => {
                (seen, Some(follow(old, new)), Some(old.levels))
            }
            (Some(old), Some(new)) if new.sighting.strength >= doubted(old).sighting.strength => {
                (seen, Some(new), None)
            }
            // Folds that stop moving are still there. Each frame's scene tells whether they are in view.
            (Some(old), _) => (previous, Some(doubted(old)), None),
            (None, new) => (seen, new, None),
        };
        self.glottis = glottis;
        self.patch = glottis.and_then(|glottis| glottis.patch(method));
        self.earlier = earlier.or(glottis.map(|glottis| glottis.levels)).unwrap_or_default();
        self.weights.copy_from_slice(&source.weights);
        self.scene.copy_from(&source.scene);
    }

    /// The levels for a frame that comes `age` frames into the model's service.
    pub(super) fn levels(&self, own: Levels, age: usize) -> Levels {
        let left = EASING_FRAMES.saturating_sub(age) as f64 / EASING_FRAMES as f64;
        Levels {
            floor: own.floor + left * (self.earlier.floor - own.floor),
            tissue: own.tissue + left * (self.earlier.tissue - own.tissue),
        }
    }
}

/// A glottis not seen again: a sighting elsewhere needs less to take its place.
fn doubted(mut glottis: Glottis) -> Glottis {
    glottis.sighting.strength = (glottis.sighting.strength / DOUBT).max(1.0);
    glottis
}

/// `new`, kept from differing from `old` in ways that would put a step in the area.
fn follow(old: Glottis, mut new: Glottis) -> Glottis {
    // Filters change size in whole pixels, so they stay as they are until the glottis clearly changes.
    let steady =
        |old: f64, new: f64| if (new - old).abs() <= STEADY_SIZE * old { old } else { new };
    new.size = Size {
        length: steady(old.size.length, new.size.length),
        width: steady(old.size.width, new.size.width),
        noise: steady(old.size.noise, new.size.noise),
    };
    // A block in which the folds hardly part does not show the floor.
    let least_contrast =
        KEPT_CONTRAST * old.levels.contrast() / old.levels.tissue * new.levels.tissue;
    new.levels.floor = new.levels.floor.min(new.levels.tissue - least_contrast);
    new
}
