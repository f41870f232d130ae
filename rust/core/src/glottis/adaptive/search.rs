//! The order in which poses are proposed, corrected and weighed.
//!
//! A search only says what is to be done next, so that a block's survey can spread it over frames.

use core::f32::consts::FRAC_PI_2;

use super::Adaptive;
use super::constants::*;
use super::outliner::Prediction;
use super::peak::sigmoid;
use super::pose::Pose;
use crate::Shape;

/// The quarter turns to try, the likeliest first.
pub const ALL_TURNS: &[usize] = &[0, 1, 3, 2];

/// A pose with the logit that speaks for it, and the quarter turns in which the finder saw it.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub pose: Pose,
    pub logit: f32,
    pub turns: usize,
}

impl Candidate {
    /// For a pose that the finder has not proposed, if it could be a glottis.
    pub fn unproposed(pose: Pose, frame: Shape) -> Option<Self> {
        let turns = (-libm::roundf(pose.tilt / FRAC_PI_2) as i32 & 3) as usize;
        pose.fits(frame).then_some(Self { pose, logit: 0.0, turns })
    }
}

pub enum Task {
    /// Run the finder on the frame turned by so many quarters, and call [`Search::proposed`].
    Propose(usize),
    /// Run the outliner at this pose, and call [`Search::judged`].
    Judge(Pose),
}

#[derive(Clone, Copy)]
pub struct Search {
    turns: &'static [usize],
    /// The turns that are tried first, which cost nothing.
    usual_turns: usize,
    /// The first is being judged.
    waiting: [Option<Candidate>; 2],
    corrections: usize,
    least_score: f32,
    /// Its score stands in its logit's place.
    best: Option<Candidate>,
}

impl Search {
    /// Tries `hint` first, and then what the finder proposes in each of `turns`.
    pub fn new(hint: Option<Candidate>, turns: &'static [usize], least_score: f32) -> Self {
        Self {
            turns,
            usual_turns: turns.first().map_or(0, |&turns| turns),
            waiting: [hint, None],
            corrections: 0,
            least_score,
            best: None,
        }
    }

    /// Goes on in another frame, first with `hint`.
    pub fn again(&mut self, hint: Option<Candidate>) {
        (self.turns, self.waiting) = (ALL_TURNS, [hint, None]);
    }

    pub fn is_sure(&self) -> bool {
        self.best.is_some_and(|best| best.logit > SURE_SCORE)
    }

    pub fn next(&self) -> Option<Task> {
        match self.waiting[0] {
            _ if self.is_sure() => None,
            Some(candidate) => Some(Task::Judge(candidate.pose)),
            None => self.turns.first().map(|&turns| Task::Propose(turns)),
        }
    }

    pub fn proposed(&mut self, method: &Adaptive, proposals: [Option<(Pose, f32)>; 2]) {
        let turns = *self.turns.split_off_first().expect("a proposal was asked for");
        let is_plausible =
            |&(pose, logit): &(Pose, f32)| logit > HOPELESS && pose.fits(method.shape);
        let cost = if turns == 0 || turns == self.usual_turns { 0.0 } else { TURN_COST };
        let mut candidates = proposals.into_iter().flatten().filter(is_plausible);
        self.waiting = [(); 2].map(|()| {
            candidates.next().map(|(pose, logit)| Candidate { pose, logit: logit - cost, turns })
        });
    }

    /// Returns whether the pose has become the best so far.
    pub fn judged(&mut self, method: &Adaptive, prediction: &Prediction, vibration: f32) -> bool {
        let Some(candidate) = &mut self.waiting[0] else { return false };
        candidate.pose = prediction.corrected;
        self.corrections += 1;
        let is_possible =
            prediction.peak.logit > HOPELESS && prediction.corrected.fits(method.shape);
        if is_possible && prediction.pose_error > 0.5 && self.corrections < CORRECTIONS {
            return false;
        }
        let logit = prediction.peak.logit
            + FINDER_SHARE * candidate.logit
            + (OPEN_BONUS + QUALITY_SHARE * prediction.peak.quality)
                * sigmoid(prediction.peak.open)
            + VIBRATION_BONUS * vibration;
        let scored = Candidate { logit, ..*candidate };
        (self.waiting, self.corrections) = ([self.waiting[1], None], 0);
        let is_best = is_possible
            && scored.logit > self.best.map_or(self.least_score, |best| best.logit)
            && scored.pose.touches(method.bounds);
        if is_best {
            self.best = Some(scored);
        }
        is_best
    }

    pub fn found(&self) -> Option<Candidate> {
        self.best
    }
}
