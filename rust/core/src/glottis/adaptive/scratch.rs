//! The memory that the networks and the rules work in, and the steps that a block and a frame share.

use super::Adaptive;
use super::edge::EdgeRule;
use super::finder::Finder;
use super::mask::Masker;
use super::outline::{ALL_BINS, Outline, Scores};
use super::outliner::{Known, Outliner, Prediction};
use super::patch::PATCH_SHAPE;
use super::pose::Pose;
use super::sums::Moments;
use crate::kernels::network::Workspace;
use crate::{Frame, Pixel};

/// The memory in which the adaptive method takes a step of a survey, or classifies a frame.
pub struct Scratch<P> {
    workspace: Workspace,
    edge_rule: EdgeRule,
    pub(super) finder: Finder<P>,
    pub(super) outliner: Outliner<P>,
    pub(super) outline: Outline,
    pub(super) masker: Masker,
}

impl<P: Pixel> Scratch<P> {
    pub(super) fn new(method: &Adaptive) -> Self {
        let [upright, sideways] =
            [0, 1].map(|turns| (method.finder, method.overview.turned(turns)));
        Self {
            workspace: Workspace::new(&[upright, sideways, (method.outliner, PATCH_SHAPE)]),
            edge_rule: EdgeRule::new(),
            finder: Finder::new(method.overview),
            outliner: Outliner::new(method.shape),
            outline: Outline::new(),
            masker: Masker::new(method.shape),
        }
    }

    pub(super) fn propose(
        &mut self,
        method: &Adaptive,
        frame: Frame<'_, P>,
        motion: Option<&Moments>,
        turns: usize,
    ) -> [Option<(Pose, f32)>; 2] {
        if !method.overview.is_large_enough() {
            return [None; 2];
        }
        self.finder.shrink(method.level, frame);
        self.finder.prepare(method.level, motion);
        self.finder.propose(method.level, method.finder, turns, &mut self.workspace)
    }

    pub(super) fn read(&mut self, method: &Adaptive, frame: Frame<'_, P>, pose: Pose) {
        self.outliner.zone.read(method.level, frame, pose);
    }

    /// Runs the outliner on the zone last read.
    pub(super) fn predict(&mut self, method: &Adaptive, known: Known<'_>) -> Prediction {
        self.outliner.predict(method.level, method.outliner, known, &mut self.workspace)
    }

    /// Makes `outline` from the last prediction.
    pub(super) fn draw(&mut self, method: &Adaptive, prediction: &Prediction, known: Known<'_>) {
        let Self { edge_rule, outliner, outline, .. } = self;
        let edge_level = method.settings.edge_level as f32;
        edge_rule.thresholds(
            method.level,
            outliner,
            prediction,
            known,
            edge_level,
            &mut outline.thresholds,
        );
        outline.extent = ALL_BINS;
        outline.scores = Scores::of(prediction, outliner.patch.light);
    }
}
