//! A method for tests, whose masks tell which frames its model was made from.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Decision, Method, Progress, Verdict};
use crate::{Frame, Run, Shape, Video, simd};

pub const SHAPE: Shape = Shape::new(2, 3);
/// The steps of a survey and a join together.
pub const STEPS: u16 = 4;

/// Frames that are each filled with their number.
pub fn frames(count: u16) -> Vec<u16> {
    (0..count).flat_map(|frame| [frame; SHAPE.pixels()]).collect()
}

fn number(frame: Frame<'_, u16>) -> u16 {
    frame.grey(simd::best(), SHAPE.whole(), &mut Vec::new()).row(1)[2]
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    pub frame: u16,
    pub surveyed: Range<u16>,
    pub joins: u16,
    pub age: u16,
}

impl From<Decision<'_>> for Seen {
    fn from(decision: Decision<'_>) -> Self {
        let [model, frame] = decision.mask else { panic!("not a mask of the toy's") };
        assert_eq!(decision.frame, u64::from(frame.row));
        let surveyed = model.start..model.stop;
        Self { frame: frame.row, surveyed, joins: model.row, age: frame.start }
    }
}

pub struct Toy;

impl Method<u16> for Toy {
    type Survey = u16;
    type Model = Run;
    type Scratch = ();

    fn shape(&self) -> Shape {
        SHAPE
    }

    fn new_survey(&self, _: usize) -> u16 {
        0
    }

    fn new_model(&self) -> Run {
        Run::default()
    }

    fn new_scratch(&self) {}

    fn surveys(&self, index: usize, block_frames: usize) -> bool {
        index == 0 || index == block_frames - 1
    }

    fn restart(&self, steps: &mut u16) {
        *steps = 0;
    }

    fn survey(&self, _: Video<'_, u16>, steps: &mut u16, _: &mut Self::Scratch) -> Progress {
        *steps += 1;
        if *steps == STEPS / 2 { Progress::Done } else { Progress::Pending }
    }

    fn join(
        &self,
        block: Video<'_, u16>,
        steps: &mut u16,
        old: &Run,
        new: &mut Run,
        _: &mut Self::Scratch,
    ) -> Progress {
        let (first, last) = (number(block.frame(0)), number(block.frame(block.len() - 1)));
        *new = Run { row: old.row + 1, start: first, stop: last + 1 };
        *steps += 1;
        if *steps == STEPS { Progress::Done } else { Progress::Pending }
    }

    fn classify(
        &self,
        model: &Run,
        frame: Frame<'_, u16>,
        age: usize,
        (): &mut (),
        mask: &mut Vec<Run>,
    ) -> Verdict {
        mask.clear();
        mask.extend([*model, Run { row: number(frame), start: age as u16, stop: u16::MAX }]);
        Verdict::found(mask, 1.0)
    }
}
