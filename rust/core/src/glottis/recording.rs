//! A whole recording, block by block.

use alloc::vec::Vec;

use super::{Decision, Method};
use crate::{Error, Pixel, Result, Video};

/// The frames in a block.
pub const BLOCK_FRAMES: usize = 300;
/// A last block with fewer frames than this may hold no whole cycle, so the model before serves it.
pub const SHORT_BLOCK_FRAMES: usize = 100;
/// The fewest frames that show change: the shortest warm-up, and the paper's shortest recording.
pub const FEWEST_FRAMES: usize = 2;

/// A stretch of a recording that one model serves.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a, P> {
    /// The frames.
    pub video: Video<'a, P>,
    /// Whether a model is made from these frames. Otherwise the model before goes on.
    pub has_own_model: bool,
    /// The frames that the model has served before these.
    pub age: usize,
}

/// Cuts `video`, which starts `frames_before` frames into a recording, into blocks.
pub fn blocks<P: Pixel>(
    video: Video<'_, P>,
    frames_before: usize,
) -> Result<impl Iterator<Item = Block<'_, P>>> {
    if !frames_before.is_multiple_of(BLOCK_FRAMES) {
        return Err(Error::Invalid("only a recording's last block may be short"));
    }
    Ok((0..video.len()).step_by(BLOCK_FRAMES).map(move |start| {
        let video = video.slice(start..start + BLOCK_FRAMES);
        let has_own_model = frames_before + start == 0 || video.len() >= SHORT_BLOCK_FRAMES;
        Block { video, has_own_model, age: if has_own_model { 0 } else { BLOCK_FRAMES } }
    }))
}

/// Segments a whole recording on the caller's thread, and gives `report` each frame in order.
pub fn segment<P: Pixel, M: Method<P>>(
    method: &M,
    video: Video<'_, P>,
    mut report: impl FnMut(Decision<'_>),
) -> Result<()> {
    method.check(video)?;
    let blocks = blocks(video, 0)?;
    let mut survey = method.new_survey(BLOCK_FRAMES);
    let (mut model, mut next) = (method.new_model(), method.new_model());
    let (mut scratch, mut mask) = (method.new_scratch(), Vec::new());
    let mut frame = 0;
    for Block { video, has_own_model, age } in blocks {
        if has_own_model {
            method.survey_whole(video, &mut survey, &mut scratch);
            method.join_whole(video, &mut survey, &model, &mut next, &mut scratch);
            core::mem::swap(&mut model, &mut next);
        }
        for index in 0..video.len() {
            let verdict =
                method.classify(&model, video.frame(index), age + index, &mut scratch, &mut mask);
            report(Decision { frame, verdict, mask: &mask });
            frame += 1;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glottis::toy::{self, Seen, Toy};

    fn seen(frames: u16) -> Result<Vec<Seen>> {
        let mut seen = Vec::new();
        let data = toy::frames(frames);
        segment(&Toy, Video::new(&data, toy::SHAPE)?, |decision| seen.push(decision.into()))?;
        Ok(seen)
    }

    #[test]
    fn a_short_last_block_keeps_the_model_before() {
        let last = |frames| seen(frames).unwrap().pop().unwrap();
        assert_eq!(last(40), Seen { frame: 39, surveyed: 0..40, joins: 1, age: 39 });
        assert_eq!(last(699), Seen { frame: 698, surveyed: 300..600, joins: 2, age: 398 });
        assert_eq!(last(700), Seen { frame: 699, surveyed: 600..700, joins: 3, age: 99 });
    }

    #[test]
    fn one_frame_is_too_few() {
        assert_eq!(seen(1), Err(Error::TooFewFrames { needed: 2, found: 1 }));
    }
}
