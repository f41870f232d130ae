//! What a block's frames are classified with.

use super::Adaptive;
use super::keys::Keys;
use super::pose::Pose;
use super::scratch::Scratch;
use crate::{Frame, Pixel};

/// Where a block shows the glottis.
#[derive(Clone, Copy)]
pub struct Site {
    pub pose: Pose,
    /// What the pose scored in the search.
    pub score: f32,
    /// The quarter turns in which the finder saw it.
    pub turns: usize,
    /// The darkest level near the midline, over that of the surroundings.
    pub floor: f32,
    /// The usual level of the surroundings, and of the whole frame.
    pub light: f32,
    pub frame_light: f32,
    /// Whether the latest block showed a glottis at all.
    pub is_current: bool,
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

    /// Becomes the model of a block that starts with `first`, and in which `seen` was found.
    ///
    /// Still folds show neither their floor nor where they open. So the model before goes on if it
    /// knows them, as it does if nothing was found.
    pub(super) fn join<P: Pixel>(
        &mut self,
        method: &Adaptive,
        first: Frame<'_, P>,
        previous: &Self,
        seen: &Self,
        scratch: &mut Scratch<P>,
    ) {
        let goes_on = match (previous.site, seen.site) {
            (_, None) => true,
            (Some(old), Some(new))
                if seen.keys.len() <= 1
                    && (old.score > new.score || old.pose.covers(new.pose.centre)) =>
            {
                scratch.read(method, first, old.pose);
                previous.keys.follow(method.level, &scratch.outliner.zone).is_some()
            }
            _ => false,
        };
        let source = if goes_on { previous } else { seen };
        self.site = source.site.map(|site| Site { is_current: seen.site.is_some(), ..site });
        self.keys.copy_from(&source.keys);
    }
}
