//! One frame: its outline from the keys or from a search, then its mask and its verdict.

use alloc::vec::Vec;

use super::Adaptive;
use super::confidence::confidence;
use super::constants::*;
use super::model::{Model, Site};
use super::outliner::Known;
use super::scratch::Scratch;
use super::search::{Candidate, Search, Task};
use crate::glottis::Verdict;
use crate::{Frame, Pixel, Run};

/// Returns nothing, and leaves `mask` empty, if the frame shows no glottis.
pub fn classify<P: Pixel>(
    method: &Adaptive,
    model: &Model,
    frame: Frame<'_, P>,
    scratch: &mut Scratch<P>,
    mask: &mut Vec<Run>,
) -> Option<Verdict> {
    if from_keys(method, model, frame, scratch).is_none() {
        search(method, model.site, frame, scratch)?;
    }
    let Scratch { masker, outliner, outline, .. } = scratch;
    let (scores, sensitivity) = (outline.scores, method.settings.sensitivity as f32);
    let stability =
        masker.mask(method.level, &outliner.zone, outline, method.bounds, sensitivity, mask)?;

    // A shadow on the folds alone may be that of a wide opening, or of what hides them.
    let mut is_shaded = |site: Site| {
        let share = scores.light / site.light;
        share < SHADE
            && method.overview.is_large_enough()
            && share < LOCAL_SHADE * scratch.finder.shrink(method.level, frame) / site.frame_light
    };
    if mask.is_empty() && model.site.is_some_and(&mut is_shaded) {
        return None;
    }
    Some(Verdict::found(mask, confidence(!mask.is_empty(), scores, stability)))
}

/// Outlines the frame as the keys that it resembles.
fn from_keys<P: Pixel>(
    method: &Adaptive,
    model: &Model,
    frame: Frame<'_, P>,
    scratch: &mut Scratch<P>,
) -> Option<()> {
    let pose = model.site?.pose;
    scratch.read(method, frame, pose);
    let (shift, signature) = model.keys.follow(method.level, &scratch.outliner.zone)?;
    if shift != [0.0; 2] {
        scratch.read(method, frame, pose.shifted(shift));
    }
    model.keys.blend(method.level, &signature, &mut scratch.outline);
    Some(())
}

/// Looks for the glottis in this frame alone, first at the block's site, and outlines it.
fn search<P: Pixel>(
    method: &Adaptive,
    site: Option<Site>,
    frame: Frame<'_, P>,
    scratch: &mut Scratch<P>,
) -> Option<()> {
    let current = site.filter(|site| site.is_current);
    let hint = current.map(|Site { pose, turns, .. }| Candidate { pose, logit: HINT_LOGIT, turns });
    let known = Known::Floor(site.map_or(f32::INFINITY, |site| site.floor));
    // An endoscope does not turn over within a block, so the other quarter turns can be spared.
    let turns: &[usize] = [&[0][..], &[1, 0], &[2, 0], &[3, 0]][site.map_or(0, |site| site.turns)];
    let least_score = method.least_score() - current.map_or(0.0, |_| BLOCK_TRUST);
    let mut search = Search::new(hint, turns, least_score);
    while let Some(task) = search.next() {
        match task {
            Task::Propose(turns) => {
                search.proposed(method, scratch.propose(method, frame, None, turns))
            }
            Task::Judge(pose) => {
                scratch.read(method, frame, pose);
                search.judged(method, &scratch.predict(method, known), 0.0);
            }
        }
    }
    scratch.read(method, frame, search.found()?.pose);
    let prediction = scratch.predict(method, known);
    scratch.draw(method, &prediction, known);
    Some(())
}
