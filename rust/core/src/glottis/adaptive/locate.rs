//! Where the glottis is, and whether there is one at all.
//!
//! The most active place in a recording of anything is somewhere, so a peak proves nothing. Folds
//! in voice are told from a moving picture by darkness that comes and goes, at one place alone,
//! in a smooth scene. Folds at rest have only their shape to go by, so that test is strict.

use alloc::vec;
use alloc::vec::Vec;

use super::Adaptive;
use super::constants::*;
use super::darkness::Darkness;
use super::grid::Grid;
use super::region::{Peak, Region, Seed};
use super::samples::{SAMPLES, Samples};
use crate::glottis::Progress;
use crate::{Level, Pixel, Rect};

/// A glottis that was found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sighting {
    /// The evidence over the least that is accepted.
    pub strength: f64,
    pub vibrating: bool,
}

/// What a step does. A number is the sample to work on.
#[derive(Clone, Copy)]
enum Step {
    Accumulate(usize),
    NextCandidate,
    Weigh(usize),
    JudgeVibration,
    JudgeShape,
    Restore,
}

pub struct Locator {
    step: Step,
    darkness: Darkness,
    /// The candidate in hand and, at the end, where the glottis is.
    pub region: Region,
    /// The cells that no candidate has covered, and those of the candidate being judged.
    untried: Vec<u8>,
    judged: Vec<u8>,
    candidates: usize,
    /// The candidate in hand: its peak of activity.
    candidate: Peak,
    /// For each sample, the darkness in and around the candidate, and that weighted by activity.
    darkness_sums: Vec<(u32, u32)>,
    /// The peak of the best candidate.
    best: usize,
    pub sighting: Option<Sighting>,
    /// The samples, from the most open at the glottis to the least.
    pub order: Vec<usize>,
}

impl Locator {
    pub fn new(grid: Grid) -> Self {
        Self {
            step: Step::Accumulate(0),
            darkness: Darkness::new(grid),
            region: Region::new(grid),
            untried: vec![0; grid.map().pixels()],
            judged: vec![0; grid.map().pixels()],
            candidates: 0,
            candidate: Peak::default(),
            darkness_sums: Vec::with_capacity(SAMPLES),
            best: 0,
            sighting: None,
            order: Vec::with_capacity(SAMPLES),
        }
    }

    pub fn restart<P: Pixel>(&mut self, samples: &Samples<P>) {
        self.darkness.restart(samples.light());
        (self.step, self.candidates, self.sighting) = (Step::Accumulate(0), 0, None);
        self.untried.fill(1);
    }

    pub fn advance<P: Pixel>(&mut self, method: &Adaptive, samples: &Samples<P>) -> Progress {
        let Adaptive { level, bounds, .. } = *method;
        let step = self.step;
        self.step = match step {
            Step::Accumulate(sample) => {
                self.darkness.load(level, samples.map(sample));
                self.darkness.accumulate(level);
                if sample + 1 < samples.len() {
                    Step::Accumulate(sample + 1)
                } else {
                    Step::NextCandidate
                }
            }
            Step::NextCandidate if self.next_candidate(level, bounds) => Step::Weigh(0),
            Step::NextCandidate if self.sighting.is_some() => Step::Restore,
            Step::NextCandidate => Step::JudgeShape,
            Step::Weigh(sample) => {
                self.darkness.load(level, samples.map(sample));
                let Region { near, weights, .. } = &self.region;
                self.darkness_sums.push(self.darkness.summed(level, near, weights));
                if sample + 1 < samples.len() {
                    Step::Weigh(sample + 1)
                } else {
                    Step::JudgeVibration
                }
            }
            Step::JudgeVibration => {
                self.judge_vibration(method, samples);
                if self.strength() > CONVINCING { Step::Restore } else { Step::NextCandidate }
            }
            Step::JudgeShape => {
                self.order.clear();
                self.order.extend(0..samples.len());
                self.sighting = self.judge_shape(method, samples.map(0));
                return Progress::Done;
            }
            Step::Restore => {
                self.darkness.activity(level, &mut self.region.map);
                self.region.find(level, bounds, Seed::At(self.best));
                return Progress::Done;
            }
        };
        Progress::Pending
    }

    /// Gives up on vibration. The next step looks for a glottis by its shape.
    pub fn try_shape(&mut self) {
        self.step = Step::JudgeShape;
    }

    fn strength(&self) -> f64 {
        self.sighting.map_or(1.0, |sighting| sighting.strength)
    }

    /// Takes the most active region not yet tried, if it stands clear of the noise.
    fn next_candidate(&mut self, level: Level, bounds: Rect) -> bool {
        if self.candidates == CANDIDATES {
            return false;
        }
        self.darkness.activity(level, &mut self.region.map);
        let Some(peak) = self.region.find(level, bounds, Seed::HighestOf(&self.untried)) else {
            return false;
        };
        self.candidates += 1;
        self.candidate = peak;
        self.darkness_sums.clear();
        for (untried, &near) in self.untried.iter_mut().zip(&self.region.near) {
            *untried &= !near;
        }
        peak.height > LEAST_ACTIVITY.max(OVER_BACKGROUND * peak.background)
    }

    /// Weighs the evidence that the candidate is a vibrating glottis, and keeps it if it is the best.
    fn judge_vibration<P: Pixel>(&mut self, method: &Adaptive, samples: &Samples<P>) {
        let Adaptive { level, bounds, boxed, .. } = *method;
        // What only moves takes its darkness with it, so that the sum hardly changes.
        let count = self.darkness_sums.len() as u64;
        let sums = self.darkness_sums.iter().map(|sums| u64::from(sums.0));
        let variance =
            count * sums.clone().map(|sum| sum * sum).sum::<u64>() - sums.sum::<u64>().pow(2);
        let deviation = libm::sqrt(variance as f64) / count as f64;
        let in_step = deviation / self.darkness.deviation_in_step(&self.region.near).max(1.0);

        let openness = |sample: usize| self.darkness_sums[sample].1;
        let most_open =
            (0..samples.len()).rev().max_by_key(|&sample| openness(sample)).unwrap_or(0);
        self.judged.copy_from_slice(&self.region.weights);
        self.darkness.load(level, samples.map(most_open));
        let texture = self.darkness.valleys(level, &mut self.region.map);
        let Some(valley) = self.region.find(level, bounds, Seed::HighestOf(&self.judged)) else {
            return;
        };
        let (slender, fill) = self.region.ellipse();
        // The first two tell most, so they count twice.
        let (in_step, activity) = (in_step / FULL_IN_STEP, self.candidate.height / FULL_ACTIVITY);
        let cues = [
            in_step * in_step,
            activity * activity,
            self.candidate.share,
            valley.height / FULL_VALLEY,
            valley.lead.max(LEAST_LEAD) / FULL_LEAD,
            slender / FULL_SLENDER,
            fill,
            SMOOTH / texture.max(SMOOTH),
        ];
        let strength = evidence(&cues) / LEAST_VIBRATION * if boxed { BOX_TRUST } else { 1.0 };
        if strength > self.strength() {
            self.best = self.candidate.cell;
            self.sighting = Some(Sighting { strength, vibrating: true });
            self.order.clear();
            for sample in 0..samples.len() {
                let rank = self.order.partition_point(|&other| openness(other) >= openness(sample));
                self.order.insert(rank, sample);
            }
        }
    }

    /// Whether a sample shows an open glottis by its shape alone.
    fn judge_shape<P: Pixel>(&mut self, method: &Adaptive, map: &[P]) -> Option<Sighting> {
        self.darkness.load(method.level, map);
        let texture = self.darkness.valleys(method.level, &mut self.region.map);
        let valley = self.region.find(method.level, method.bounds, Seed::Highest)?;
        let (slender, fill) = self.region.ellipse();
        let walls = self.darkness.walls(&self.region.near, &self.region.weights);
        let stands_out =
            valley.height > (CLEAR_OVER_BACKGROUND * valley.background).max(CLEAR_VALLEY);
        let clear = stands_out && texture < ROUGHEST;
        let cues = [
            valley.height * valley.height,
            valley.lead / FULL_LEAD,
            valley.share / REST_SHARE,
            slender / REST_SLENDER,
            fill * fill,
            walls,
            REST_SMOOTH / texture.max(REST_SMOOTH),
        ];
        // What the frame cuts off has no shape to go by. In the user's box any clear valley will do.
        let strength = if self.region.touches_edge() { 0.0 } else { evidence(&cues) / LEAST_SHAPE };
        let strength = if method.boxed { strength.max(BOXED_STRENGTH) } else { strength };
        (clear && strength > 1.0).then_some(Sighting { strength, vibrating: false })
    }
}

/// The product of cues, each of which leaves no doubt at 1.
fn evidence(cues: &[f64]) -> f64 {
    cues.iter().map(|cue| cue.min(1.0)).product()
}
