//! The three stages that every method has, and that whole recordings and live streams both run.

use alloc::vec::Vec;

use super::FEWEST_FRAMES;
use crate::{Error, Frame, Pixel, Result, Run, Shape, Video};

/// What a frame shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    /// The glottis is open: its mask holds at least one pixel.
    Open,
    /// The larynx is in view and the glottis is closed.
    Closed,
    /// No glottis was found, so nothing was measured.
    NotFound,
}

/// A method's decision on one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// What the frame shows.
    pub status: Status,
    /// From 0 to 1: how far to trust the frame's mask. For the adaptive method it is the IoU that
    /// the mask is expected to have; for the others it only ranks frames.
    pub confidence: f32,
}

impl Verdict {
    /// The verdict on a frame with no glottis in view.
    pub const NOT_FOUND: Self = Self { status: Status::NotFound, confidence: 0.0 };

    /// The verdict on a frame that shows the larynx, given its mask.
    pub fn found(mask: &[Run], confidence: f32) -> Self {
        Self { status: if mask.is_empty() { Status::Closed } else { Status::Open }, confidence }
    }
}

/// One frame's result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision<'a> {
    /// The frame's number, from 0.
    pub frame: u64,
    /// What the frame shows.
    pub verdict: Verdict,
    /// The glottis. It is empty unless the status is [`Status::Open`].
    pub mask: &'a [Run],
}

impl Decision<'_> {
    /// The glottal area in pixels: 0 if the glottis is closed, and `None` if it was not found.
    pub fn area(&self) -> Option<u32> {
        let found = self.verdict.status != Status::NotFound;
        found.then(|| self.mask.iter().map(|run| run.pixels()).sum())
    }
}

/// Whether a stage that works in steps has more to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Progress {
    /// Call the stage again.
    Pending,
    /// The stage has finished.
    Done,
}

/// A way to segment frames of one shape, block by block.
///
/// 1. [`survey`](Self::survey) gathers one block's statistics. Blocks are independent.
/// 2. [`join`](Self::join) makes the block's model from them and the model before. It is serial.
/// 3. [`classify`](Self::classify) segments a frame with a model. Frames are independent.
///
/// The first two work in steps, each short beside one frame's time, so that a live stream can
/// spread them over frames. On grey frames with contiguous rows, only the `new_` functions allocate.
///
/// # Panics
///
/// The stages may panic on frames of another shape than [`shape`](Self::shape), or on a block longer
/// than the survey was made for. [`segment`](super::segment) and
/// [`GlottisStream`](super::GlottisStream) check both, and return an error.
pub trait Method<P: Pixel>: Send + Sync {
    /// One block's statistics, with the memory and the state of the work on them.
    type Survey: Send + Sync;
    /// Where the glottis is, and how to tell it from tissue.
    type Model: Send + Sync;
    /// The memory that classifying a frame, or one step in making a model, works in. It keeps nothing
    /// from one call to the next.
    type Scratch: Send + Sync;

    /// The shortest recording. Most methods need to see change.
    const FEWEST_FRAMES: usize = FEWEST_FRAMES;

    /// The shape of the frames.
    fn shape(&self) -> Shape;

    /// Makes room for the survey of blocks of up to `block_frames` frames.
    fn new_survey(&self, block_frames: usize) -> Self::Survey;

    /// The model before the first block, which knows nothing.
    fn new_model(&self) -> Self::Model;

    /// Makes room for the work on a frame, or for a step.
    fn new_scratch(&self) -> Self::Scratch;

    /// Whether the survey of a block of `block_frames` frames reads frame `index`.
    fn surveys(&self, index: usize, block_frames: usize) -> bool;

    /// Readies `survey` for a new block, as if it were new.
    fn restart(&self, survey: &mut Self::Survey);

    /// Takes one step in the survey of `block`, which has at least
    /// [`FEWEST_FRAMES`](Self::FEWEST_FRAMES).
    fn survey(
        &self,
        block: Video<'_, P>,
        survey: &mut Self::Survey,
        scratch: &mut Self::Scratch,
    ) -> Progress;

    /// Takes one step in writing `next` from the finished survey of `block` and the model before.
    /// It reads only the frames that the survey does, and nothing that `next` held.
    fn join(
        &self,
        block: Video<'_, P>,
        survey: &mut Self::Survey,
        previous: &Self::Model,
        next: &mut Self::Model,
        scratch: &mut Self::Scratch,
    ) -> Progress;

    /// Replaces `mask` with the glottis in `frame`. `age` counts the frames that `model` has
    /// served before this one, so that a method can ease in from the model before.
    fn classify(
        &self,
        model: &Self::Model,
        frame: Frame<'_, P>,
        age: usize,
        scratch: &mut Self::Scratch,
        mask: &mut Vec<Run>,
    ) -> Verdict;

    /// Refuses a recording of another shape, or of too few frames.
    fn check(&self, video: Video<'_, P>) -> Result<()> {
        if video.shape() != self.shape() {
            return Err(Error::Shape { expected: self.shape(), found: video.shape() });
        }
        if video.len() < Self::FEWEST_FRAMES {
            return Err(Error::TooFewFrames { needed: Self::FEWEST_FRAMES, found: video.len() });
        }
        Ok(())
    }

    /// Surveys `block` from start to finish.
    fn survey_whole(
        &self,
        block: Video<'_, P>,
        survey: &mut Self::Survey,
        scratch: &mut Self::Scratch,
    ) {
        self.restart(survey);
        while self.survey(block, survey, scratch) == Progress::Pending {}
    }

    /// Takes every step of [`join`](Self::join).
    fn join_whole(
        &self,
        block: Video<'_, P>,
        survey: &mut Self::Survey,
        previous: &Self::Model,
        next: &mut Self::Model,
        scratch: &mut Self::Scratch,
    ) {
        while self.join(block, survey, previous, next, scratch) == Progress::Pending {}
    }
}
