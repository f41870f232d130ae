//! What a block's frames are classified with.

use super::keys::Keys;
use super::pose::Pose;

/// Where a block shows the glottis.
#[derive(Clone, Copy)]
pub struct Site {
    pub pose: Pose,
    /// The quarter turns in which the finder saw it.
    pub turns: usize,
    /// The darkest level near the midline, over that of the surroundings.
    pub floor: f32,
    /// The usual level of the surroundings, and of the whole frame.
    pub light: f32,
    pub frame_light: f32,
}

/// The adaptive method's model of one block.
pub struct Model {
    pub(super) site: Option<Site>,
    pub(super) keys: Keys,
}

impl Model {
    pub(super) fn new() -> Self {
        Self { site: None, keys: Keys::new() }
    }

    /// Becomes the model of a block in which `seen` was found, after `previous`.
    pub(super) fn join(&mut self, previous: &Self, seen: &Self) {
        // Folds that are shut and still are hard to find, but easy to know again.
        let source = if seen.site.is_some() { seen } else { previous };
        self.site = source.site;
        self.keys.copy_from(&source.keys);
    }
}
