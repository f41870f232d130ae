//! Judging a pose and outlining the glottis there: the outliner network, on an upright patch.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::patch::{Context, PATCH_SHAPE, Patch};
use super::peak::{Peak, THRESHOLD, total_logit};
use super::pose::{PATCH, Pose};
use super::zone::Zone;
use crate::kernels::network::{INPUTS, LANES, Network, Workspace};
use crate::{Level, Pixel, Shape};

/// The network's cells.
pub const CELLS: Shape = Shape::new(PATCH / 2, PATCH / 4);

/// What is known of a frame's block.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    Context(&'a Context),
    /// The floor alone, or infinity.
    Floor(f32),
}

/// The outliner's answer.
pub struct Prediction {
    pub peak: Peak,
    /// Where the glottis seems to be.
    pub corrected: Pose,
    /// How far that is from the pose tried: above 1, too far for a good outline.
    pub pose_error: f32,
    /// The floor and the contrast, over the patch's light.
    pub floor: f32,
    pub contrast: f32,
}

/// The contrast of a patch with this floor.
fn contrast(floor: f32) -> f32 {
    (1.0 - floor).max(0.0) + DAMPING
}

pub struct Outliner<P> {
    pub zone: Zone<P>,
    pub patch: Patch,
    /// For each cell, the depth from the surroundings (0) below which a pixel is glottis.
    pub thresholds: Vec<f32>,
}

impl<P: Pixel> Outliner<P> {
    pub fn new(frame: Shape) -> Self {
        Self { zone: Zone::new(frame), patch: Patch::new(), thresholds: vec![0.0; CELLS.pixels()] }
    }

    /// Runs on the zone last read.
    pub fn predict(
        &mut self,
        level: Level,
        network: Network<'_>,
        known: Known<'_>,
        workspace: &mut Workspace,
    ) -> Prediction {
        let Self { zone, patch, thresholds } = self;
        patch.sample(level, zone);
        let floor = patch.floor.min(match known {
            Known::Context(context) => context.floor,
            Known::Floor(floor) => floor,
        });
        let gain = 1.0 / contrast(floor);
        let depth = |level: f32| ((level - 1.0) * gain).clamp(-2.0, 2.0);
        let fill = |row: usize, out: &mut [[f32; INPUTS]]| {
            dispatch!(level, simd => for (index, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let first = row * PATCH + index * LANES;
                let own = &patch.levels[first..][..LANES];
                let (usual, deviations) = match known {
                    Known::Context(Context { moments, .. }) => (&moments.means[first..][..LANES], moments.deviations(simd, first)),
                    Known::Floor(_) => (own, [0.0; LANES]),
                };
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = [depth(own[lane]), depth(usual[lane]), (2.0 * gain * deviations[lane]).min(2.0)];
                }
            });
        };
        let cells = network.run(level, PATCH_SHAPE, fill, workspace);
        for (threshold, cell) in thresholds.iter_mut().zip(cells.values) {
            *threshold = cell.0[THRESHOLD] - 0.5;
        }

        let (pose, mut peak) = (zone.pose, Peak::of(cells, None).expect("a patch has cells"));
        // Along shut folds the heat is spread out, though there is no doubt that they are folds.
        peak.logit = total_logit(cells);
        let shares = [
            peak.centre[0] / CELLS.rows as f32 - POSTERIOR_SHIFT,
            peak.centre[1] / CELLS.columns as f32,
        ];
        let corrected = Pose {
            centre: pose.to_frame().at(shares.map(|share| share * PATCH as f32)),
            tilt: pose.tilt + peak.tilt,
            length: pose.length * libm::expf(peak.log_length),
            breadth: pose.breadth * libm::expf(peak.log_breadth),
        };
        let errors = [
            (shares[0] - 0.5) * PATCH_LENGTHS / OFF_ALONG,
            (shares[1] - 0.5) / OFF_ACROSS,
            peak.tilt / OFF_TILT,
            peak.log_length / OFF_SIZE,
            // A patch that is too broad does less harm than one too narrow.
            peak.log_breadth.max(-0.5 * peak.log_breadth) / OFF_SIZE,
        ];
        let pose_error =
            errors.into_iter().fold(0.0, |most, pose_error| pose_error.abs().max(most));
        Prediction { peak, corrected, pose_error, floor, contrast: contrast(floor) }
    }
}
