//! Frames as a camera delivers them, in fixed memory.

use alloc::vec::Vec;

use super::{BLOCK_FRAMES, FEWEST_FRAMES, SHORT_BLOCK_FRAMES};
use super::{Decision, Method, Progress, Status, Verdict};
use crate::kernels::runs::most_runs;
use crate::{Error, Frame, Layout, Level, Pixel, Rect, Result, Run, Shape, Video};

/// How many frames a stream's models are made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// The frames that the first model waits for. Each later block is twice as long as the one
    /// before, up to `block_frames` or, while the glottis is lost, [`SHORT_BLOCK_FRAMES`].
    pub warmup_frames: usize,
    /// The longest block. The stream stores this many frames and one more.
    pub block_frames: usize,
    /// Whether the next block is gathered while a model is made from the last. That takes a second
    /// store, and gives fresher models: at the default pace, those of [`segment`](super::segment).
    pub overlap: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { warmup_frames: BLOCK_FRAMES, block_frames: BLOCK_FRAMES, overlap: true }
    }
}

/// The slots of the store that hold a block.
#[derive(Clone, Copy)]
struct Place {
    first: usize,
    frames: usize,
}

/// The work on the next model, of which each frame takes one step.
#[derive(Clone, Copy)]
enum Learning {
    Idle,
    Surveying(Place),
    Joining(Place),
}

/// Segments frames as they come. Only [`new`](Self::new) allocates.
///
/// The first frames wait until there are enough for a model, and are then reported together. Every
/// later frame is reported by the call that brings it. Meanwhile the stream gathers another block
/// and makes the next model from it, one short step for each frame, so that it follows a moving
/// endoscope and finds the glottis again after the view was lost.
pub struct GlottisStream<P: Pixel, M: Method<P>> {
    method: M,
    pace: Pace,
    store: Store<P>,
    /// The block being gathered, and how many of its frames have come.
    gathering: Place,
    gathered: usize,
    learning: Learning,
    survey: M::Survey,
    next_model: M::Model,
    judge: Judge<P, M>,
}

impl<P: Pixel, M: Method<P>> GlottisStream<P, M> {
    /// Makes all the room that the stream will need.
    pub fn new(method: M, pace: Pace, level: Level) -> Result<Self> {
        if !(FEWEST_FRAMES..=pace.block_frames).contains(&pace.warmup_frames) {
            return Err(Error::Invalid("the warm-up must be from 2 frames to a block's length"));
        }
        let block_slots = pace.block_frames.saturating_mul(if pace.overlap { 2 } else { 1 });
        Ok(Self {
            pace,
            store: Store::new(method.shape(), block_slots, level)?,
            gathering: Place { first: 0, frames: pace.warmup_frames },
            gathered: 0,
            learning: Learning::Idle,
            survey: method.new_survey(pace.block_frames),
            next_model: method.new_model(),
            judge: Judge {
                model: method.new_model(),
                age: 0,
                frames: 0,
                lost: false,
                scratch: method.new_scratch(),
                mask: Vec::with_capacity(most_runs(method.shape())),
            },
            method,
        })
    }

    /// Takes the next frame, and gives `report` each frame that is now decided, in order.
    pub fn push(&mut self, frame: Frame<'_, P>, report: impl FnMut(Decision<'_>)) -> Result<()> {
        if frame.shape() != self.store.shape {
            return Err(Error::Shape { expected: self.store.shape, found: frame.shape() });
        }
        let Place { first, frames } = self.gathering;
        if self.judge.frames == 0 {
            self.store.put(self.gathered, frame);
            self.gathered += 1;
            return if self.gathered == frames { self.warm(report) } else { Ok(()) };
        }
        let has_room = self.pace.overlap || matches!(self.learning, Learning::Idle);
        let gathers = has_room && self.gathered < frames;
        let surveyed = gathers && self.method.surveys(self.gathered, frames);
        let slot = if surveyed { first + self.gathered } else { self.store.block_slots };
        self.gathered += usize::from(gathers);
        self.store.put(slot, frame);
        let stored = self.store.block(Place { first: slot, frames: 1 })?;
        self.judge.decide(&self.method, stored.frame(0), report);
        self.learn()
    }

    /// Ends the stream, and gives `report` the frames that were still waiting for a model.
    pub fn finish(mut self, mut report: impl FnMut(Decision<'_>)) -> Result<()> {
        match (self.judge.frames, self.gathered) {
            (0, waiting) if waiting >= M::FEWEST_FRAMES => return self.warm(report),
            (0, 1) => report(Decision { frame: 0, verdict: Verdict::NOT_FOUND, mask: &[] }),
            _ => {}
        }
        Ok(())
    }

    /// Makes the first model at one go, and decides the frames that waited for it.
    fn warm(&mut self, mut report: impl FnMut(Decision<'_>)) -> Result<()> {
        let block = self.store.block(Place { first: 0, frames: self.gathered })?;
        self.method.survey_whole(block, &mut self.survey, &mut self.judge.scratch);
        let Judge { model, scratch, .. } = &mut self.judge;
        self.method.join_whole(block, &mut self.survey, model, &mut self.next_model, scratch);
        self.judge.adopt(&mut self.next_model);
        for index in 0..block.len() {
            self.judge.decide(&self.method, block.frame(index), &mut report);
        }
        self.gather_next_block();
        Ok(())
    }

    /// Does one frame's share of the work on the next model.
    fn learn(&mut self) -> Result<()> {
        let Self { method, store, survey, next_model, judge, .. } = self;
        match self.learning {
            Learning::Idle if self.gathered == self.gathering.frames => {
                method.restart(survey);
                self.learning = Learning::Surveying(self.gathering);
                self.gather_next_block();
            }
            Learning::Idle => {}
            Learning::Surveying(place) => {
                if method.survey(store.block(place)?, survey, &mut judge.scratch) == Progress::Done
                {
                    self.learning = Learning::Joining(place);
                }
            }
            Learning::Joining(place) => {
                let block = store.block(place)?;
                if method.join(block, survey, &judge.model, next_model, &mut judge.scratch)
                    == Progress::Done
                {
                    judge.adopt(next_model);
                    self.learning = Learning::Idle;
                }
            }
        }
        Ok(())
    }

    fn gather_next_block(&mut self) {
        let Pace { block_frames, overlap, .. } = self.pace;
        let longest = if self.judge.lost { SHORT_BLOCK_FRAMES } else { block_frames };
        self.gathering = Place {
            first: if overlap { block_frames - self.gathering.first } else { 0 },
            frames: (2 * self.gathering.frames).min(longest).min(block_frames),
        };
        self.gathered = 0;
    }
}

/// The model in use, with what classifying needs.
struct Judge<P: Pixel, M: Method<P>> {
    model: M::Model,
    age: usize,
    frames: u64,
    /// Whether the latest frame showed no glottis.
    lost: bool,
    scratch: M::Scratch,
    mask: Vec<Run>,
}

impl<P: Pixel, M: Method<P>> Judge<P, M> {
    fn adopt(&mut self, model: &mut M::Model) {
        core::mem::swap(&mut self.model, model);
        self.age = 0;
    }

    fn decide(&mut self, method: &M, frame: Frame<'_, P>, report: impl FnOnce(Decision<'_>)) {
        let Self { model, age, frames, lost, scratch, mask } = self;
        let verdict = method.classify(model, frame, *age, scratch, mask);
        report(Decision { frame: *frames, verdict, mask });
        *lost = verdict.status == Status::NotFound;
        *age += 1;
        *frames += 1;
    }
}

/// Grey frames: the blocks' slots, and after them one slot for a frame that is only passing.
/// Every frame goes through here, so no method needs memory to convert colour or strides.
struct Store<P> {
    shape: Shape,
    block_slots: usize,
    pixels: Vec<P>,
    row: Vec<P>,
    level: Level,
}

impl<P: Pixel> Store<P> {
    fn new(shape: Shape, block_slots: usize, level: Level) -> Result<Self> {
        let length = shape.pixels().saturating_mul(block_slots.saturating_add(1));
        let mut pixels = Vec::new();
        pixels
            .try_reserve_exact(length)
            .map_err(|_| Error::Invalid("a block of these frames does not fit in memory"))?;
        pixels.resize(length, P::default());
        Ok(Self { shape, block_slots, pixels, row: Vec::with_capacity(shape.columns), level })
    }

    fn put(&mut self, slot: usize, frame: Frame<'_, P>) {
        let slot = &mut self.pixels[slot * self.shape.pixels()..][..self.shape.pixels()];
        for (top, stored) in slot.chunks_exact_mut(self.shape.columns).enumerate() {
            let row = Rect { top, bottom: top + 1, ..self.shape.whole() };
            stored.copy_from_slice(frame.grey(self.level, row, &mut self.row).row(0));
        }
    }

    fn block(&self, Place { first, frames }: Place) -> Result<Video<'_, P>> {
        let pixels = &self.pixels[first * self.shape.pixels()..];
        Video::strided(pixels, frames, self.shape.pixels(), Layout::grey(self.shape))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glottis::toy::{self, Seen, Toy};
    use crate::simd;

    fn stream(warmup_frames: usize, block_frames: usize) -> Result<GlottisStream<u16, Toy>> {
        GlottisStream::new(Toy, Pace { warmup_frames, block_frames, overlap: false }, simd::best())
    }

    /// What each push reported, and last what finishing did.
    fn reports(mut stream: GlottisStream<u16, Toy>, frames: u16) -> Vec<Vec<Seen>> {
        let mut reports = Vec::new();
        for pixels in toy::frames(frames).chunks(toy::SHAPE.pixels()) {
            let frame = Frame::new(pixels, Layout::grey(toy::SHAPE)).unwrap();
            let mut seen = Vec::new();
            stream.push(frame, |decision| seen.push(decision.into())).unwrap();
            reports.push(seen);
        }
        let mut seen = Vec::new();
        stream.finish(|decision| seen.push(decision.into())).unwrap();
        reports.push(seen);
        reports
    }

    #[test]
    fn only_the_warm_up_waits() {
        let counts = |frames| -> Vec<usize> {
            reports(stream(3, 8).unwrap(), frames).iter().map(Vec::len).collect()
        };
        assert_eq!(counts(6), [0, 0, 3, 1, 1, 1, 0]);
        assert_eq!(counts(2), [0, 0, 2]);
        assert_eq!(counts(0), [0]);
    }

    #[test]
    fn blocks_double_and_each_model_takes_over_after_its_steps() {
        let seen = reports(stream(3, 8).unwrap(), 38).concat();
        let fresh: Vec<_> = seen.into_iter().filter(|seen| seen.age == 0).collect();
        let model = |frame, surveyed, joins| Seen { frame, surveyed, joins, age: 0 };
        let later = [model(9 + toy::STEPS, 3..9, 2), model(25, 13..21, 3), model(37, 25..33, 4)];
        assert_eq!(fresh[0], model(0, 0..3, 1));
        assert_eq!(fresh[1..], later);
    }

    #[test]
    fn overlapping_blocks_leave_no_frame_out_unless_learning_is_slower() {
        let surveyed = |block_frames| -> Vec<_> {
            let pace = Pace { warmup_frames: block_frames, block_frames, overlap: true };
            let seen = reports(GlottisStream::new(Toy, pace, simd::best()).unwrap(), 40).concat();
            seen.into_iter().filter(|seen| seen.age == 0).map(|seen| seen.surveyed).collect()
        };
        assert_eq!(surveyed(8), [0..8, 8..16, 16..24, 24..32]);
        assert_eq!(surveyed(3)[..4], [0..3, 3..6, 6..9, 11..14]);
    }

    #[test]
    fn a_lone_frame_is_not_found() {
        let (mut stream, mut areas) = (stream(3, 8).unwrap(), Vec::new());
        stream.push(Frame::new(&[0; 6], Layout::grey(toy::SHAPE)).unwrap(), |_| {}).unwrap();
        stream.finish(|decision| areas.push(decision.area())).unwrap();
        assert_eq!(areas, [None]);
    }

    #[test]
    fn a_wrong_pace_or_shape_is_refused() {
        assert!(stream(1, 8).is_err() && stream(9, 8).is_err() && stream(2, usize::MAX).is_err());
        let frame = Frame::new(&[0; 6], Layout::grey(Shape::new(3, 2))).unwrap();
        assert!(matches!(stream(3, 8).unwrap().push(frame, |_| {}), Err(Error::Shape { .. })));
    }
}
