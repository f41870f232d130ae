//! From a few frames of a block to its model, in steps of at most one run of a network.

use fearless_simd::dispatch;

use super::Adaptive;
use super::constants::*;
use super::keys::Signature;
use super::model::{Model, Site};
use super::outliner::{Known, Outliner};
use super::patch::Context;
use super::peak::sigmoid;
use super::pose::Pose;
use super::scratch::Scratch;
use super::search::{ALL_TURNS, Candidate, Search, Task};
use super::sums::Moments;
use crate::glottis::Progress;
use crate::{Frame, Pixel, Video};

/// The frames to survey: one from each of equal stretches of the block. Its place in the stretch
/// moves by the golden ratio, since an even stride can lock on to the pitch and see one phase.
pub fn sampled_frames(block_frames: usize) -> impl Iterator<Item = usize> {
    let count = block_frames.min(SAMPLES);
    (0..count).map(move |sample| {
        let [start, stop] = [sample, sample + 1].map(|edge| edge * block_frames / count);
        start + (((sample * 40_503 % 65_536) * (stop - start)) >> 16)
    })
}

/// At most `most` of the sampled frames, evenly spread.
fn samples<P: Pixel>(block: Video<'_, P>, most: usize) -> impl Iterator<Item = Frame<'_, P>> {
    let count = block.len().min(SAMPLES);
    let chosen = sampled_frames(block.len())
        .enumerate()
        .filter(move |(sample, _)| (sample * most + count / 2) % count < most);
    chosen.map(move |(_, index)| block.frame(index))
}

/// It starts with the pose of a glottis that fills the user's box.
fn first_search(method: &Adaptive, block_frames: usize) -> Search {
    let hint = Candidate::unproposed(Pose::filling(method.bounds), method.shape)
        .filter(|_| method.is_boxed);
    let trust = if block_frames == 1 { LONE_TRUST } else { 0.0 };
    Search::new(hint, ALL_TURNS, method.least_score() - trust)
}

/// Each stage counts its own samples.
#[derive(Clone, Copy)]
enum Stage {
    Motion(usize),
    Searching(usize),
    Keys(usize),
}

/// The adaptive method's work on one block.
pub struct Survey {
    stage: Stage,
    /// How the shrunk frames vary.
    motion: Moments,
    /// The mean of their mean levels.
    frame_light: f32,
    search: Search,
    /// The searched sample in which the best pose was found.
    anchor: usize,
    context: Context,
    pub(super) seen: Model,
}

impl Survey {
    pub(super) fn new(method: &Adaptive) -> Self {
        Self {
            stage: Stage::Motion(0),
            motion: Moments::new(method.overview.shape.pixels()),
            frame_light: 0.0,
            search: Search::new(None, &[], 0.0),
            anchor: 0,
            context: Context::new(),
            seen: Model::new(),
        }
    }

    pub(super) fn restart(&mut self) {
        self.stage = Stage::Motion(0);
        self.motion.clear();
        self.frame_light = 0.0;
        self.seen.site = None;
        self.seen.keys.clear();
    }

    pub(super) fn advance<P: Pixel>(
        &mut self,
        method: &Adaptive,
        block: Video<'_, P>,
        scratch: &mut Scratch<P>,
    ) -> Progress {
        match self.stage {
            Stage::Motion(sample) => match samples(block, CONTEXT_SAMPLES).nth(sample) {
                Some(frame) if method.overview.is_large_enough() => {
                    let light = scratch.finder.shrink(method.level, frame);
                    self.frame_light += (light - self.frame_light) / (sample + 1) as f32;
                    dispatch!(method.level, _simd => self.motion.add(&scratch.finder.levels));
                    self.stage = Stage::Motion(sample + 1);
                }
                _ => {
                    (self.stage, self.search) =
                        (Stage::Searching(0), first_search(method, block.len()))
                }
            },
            Stage::Searching(sample) => match samples(block, SEARCHED_SAMPLES).nth(sample) {
                Some(frame) => self.search(method, block, (sample, frame), scratch),
                None => {
                    let Some(found) = self.search.found() else { return Progress::Done };
                    self.gather(method, block, self.anchor, found.pose, scratch);
                    self.seen.site = Some(Site {
                        pose: found.pose,
                        score: found.logit,
                        turns: found.turns,
                        floor: self.context.floor,
                        light: self.context.light,
                        frame_light: self.frame_light,
                        is_current: true,
                    });
                    self.stage = Stage::Keys(0);
                }
            },
            Stage::Keys(sample) => {
                let (Some(frame), Some(site)) =
                    (samples(block, SAMPLES).nth(sample), self.seen.site)
                else {
                    return Progress::Done;
                };
                self.try_key(method, frame, site.pose, scratch);
                self.stage = Stage::Keys(sample + 1);
            }
        }
        Progress::Pending
    }

    fn search<P: Pixel>(
        &mut self,
        method: &Adaptive,
        block: Video<'_, P>,
        (sample, frame): (usize, Frame<'_, P>),
        scratch: &mut Scratch<P>,
    ) {
        match self.search.next() {
            Some(Task::Propose(turns)) => {
                self.search
                    .proposed(method, scratch.propose(method, frame, Some(&self.motion), turns));
            }
            Some(Task::Judge(pose)) => {
                let most_open = self.gather(method, block, sample, pose, scratch);
                scratch.read(method, most_open, pose);
                let prediction = scratch.predict(method, Known::Context(&self.context));
                if self.search.judged(method, &prediction, self.context.vibration) {
                    self.anchor = sample;
                }
            }
            None => {
                let is_needed = sample == 0 && !self.search.is_sure();
                let active = is_needed.then(|| method.overview.most_active(&self.motion)).flatten();
                self.search
                    .again(active.and_then(|pose| Candidate::unproposed(pose, method.shape)));
                self.stage = Stage::Searching(sample + 1);
            }
        }
    }

    fn gather<'a, P: Pixel>(
        &mut self,
        method: &Adaptive,
        block: Video<'a, P>,
        anchor: usize,
        pose: Pose,
        scratch: &mut Scratch<P>,
    ) -> Frame<'a, P> {
        let anchor = samples(block, SEARCHED_SAMPLES).nth(anchor).expect("it was searched");
        let Outliner { zone, patch, .. } = &mut scratch.outliner;
        self.context.gather(
            method.level,
            pose,
            anchor,
            samples(block, CONTEXT_SAMPLES),
            zone,
            patch,
        )
    }

    fn try_key<P: Pixel>(
        &mut self,
        method: &Adaptive,
        frame: Frame<'_, P>,
        pose: Pose,
        scratch: &mut Scratch<P>,
    ) {
        scratch.read(method, frame, pose);
        let signature = Signature::of(method.level, &scratch.outliner.zone, [0.0; 2]);
        if self.seen.keys.have_none_like(method.level, &signature) {
            let prediction = scratch.predict(method, Known::Context(&self.context));
            let least = KEY_LOGIT + SHUT_KEY_COST * sigmoid(-prediction.peak.open);
            let is_seen = prediction.peak.logit > least && prediction.pose_error < 1.0;
            if is_seen || self.context.has_sides_of(&scratch.outliner.patch) {
                scratch.draw(method, &prediction, Known::Context(&self.context));
                self.seen.keys.add(&signature, &scratch.outliner.patch, &scratch.outline);
            }
        }
    }
}
