//! The edge rule, which says exactly where the edge lies near the outliner's.
//!
//! Blur keeps a thin slit from reaching the floor, and a fold's edge is dimmer than its middle. So
//! the rule's threshold is a weighted mean of the tissue, the floor, the local mean and the darkest
//! level nearby. The tissue is what a closing across the glottis fills in.

use fearless_simd::dispatch;

use super::constants::*;
use super::outliner::{CELLS, Known, Outliner, Prediction};
use super::pose::PATCH;
use crate::kernels::morphology::Filter::{BlurAcross, Dilate, Erode};
use crate::kernels::morphology::{Plane, Radius};
use crate::{Level, Pixel, Shape};

/// The rows and the columns of a patch's bins.
pub const BINS: usize = PATCH / 2;
pub type Bins = [[f32; BINS]; BINS];

const WIDEST_GAP: usize = 18;
/// The bins repeat this far beyond the patch, for the filters to use up.
const MARGIN: Radius = Radius::new(2, 2 * WIDEST_GAP + 2);
const PADDED: Shape = Shape::new(BINS + 2 * MARGIN.rows, BINS + 2 * MARGIN.columns);
/// The filters work on integers: steps of a depth, from this many depths below the surroundings.
const STEPS: f32 = 8192.0;
const LOWEST: f32 = 2.0;

pub struct EdgeRule {
    planes: [Plane<u16>; 4],
}

impl EdgeRule {
    pub fn new() -> Self {
        Self { planes: [(); 4].map(|()| Plane::with_capacity(PADDED.pixels())) }
    }

    /// Writes the level below which each bin is glottis, for the patch of the last prediction.
    pub fn thresholds<P: Pixel>(
        &mut self,
        level: Level,
        Outliner { patch, thresholds: cells, .. }: &Outliner<P>,
        prediction: &Prediction,
        known: Known<'_>,
        edge_level: f32,
        out: &mut Bins,
    ) {
        let [bins, tissue, darkest, spare] = &mut self.planes;
        let padded = bins.reset(PADDED).as_chunks_mut::<{ PADDED.columns }>().0;
        let (gain, mut width) = (1.0 / prediction.contrast, 0);
        dispatch!(level, _simd => for (row, out) in out.iter_mut().enumerate() {
            let cells = &cells[row * CELLS.columns..][..CELLS.columns];
            for (column, out) in out.iter_mut().enumerate() {
                let beside = if column % 2 == 0 { (column / 2).max(1) - 1 } else { (column / 2 + 1).min(CELLS.columns - 1) };
                *out = 0.75 * cells[column / 2] + 0.25 * cells[beside] - MARKING_DEPTH;
            }
            let (line, mut open) = (&mut padded[row + MARGIN.rows], 0);
            for ((bin, level), &threshold) in line[MARGIN.columns..].iter_mut().zip(patch.bins(row)).zip(&*out) {
                let depth = (level - 1.0) * gain;
                *bin = ((depth + LOWEST) * STEPS + 0.5) as u16;
                open += usize::from(depth < threshold);
            }
            width = width.max(open);
            let (first, last) = (line[MARGIN.columns], line[MARGIN.columns + BINS - 1]);
            line[..MARGIN.columns].fill(first);
            line[MARGIN.columns + BINS..].fill(last);
        });
        for row in 0..MARGIN.rows {
            padded[row] = padded[MARGIN.rows];
            padded[MARGIN.rows + BINS + row] = padded[MARGIN.rows + BINS - 1];
        }

        // The opening first takes out highlights.
        let gap = ((GAP * width as f32 + GAP_BINS) as usize).min(WIDEST_GAP);
        let closing =
            [Erode(Radius::new(0, 1)), Dilate(Radius::new(1, 1 + gap)), Erode(Radius::new(1, gap))];
        tissue.filter_from(level, bins, &closing, spare);
        darkest.filter_from(level, bins, &[Erode(Radius::new(1, NEAR_BINS))], spare);
        bins.filter(level, &[1, 2, 3].map(BlurAcross), spare);

        let depth = |bin: u16| f32::from(bin) / STEPS - LOWEST;
        let line =
            |plane, row: usize| &Plane::row(plane, row + MARGIN.rows)[MARGIN.columns..][..BINS];
        let mut midline: [u16; 20] = core::array::from_fn(|row| line(tissue, 6 + row)[BINS / 2]);
        let floor = (prediction.floor - 1.0) * gain;
        let span = (depth(*midline.select_nth_unstable(12).1) - floor).max(LEAST_SPAN);
        let (brightest, shift) = (floor + BRIGHTEST_TISSUE * span, (edge_level - 0.5) * span);
        dispatch!(level, _simd => for (row, out) in out.iter_mut().enumerate() {
            let around = line(tissue, row).iter().zip(line(bins, row)).zip(line(darkest, row));
            for (column, (out, ((&tissue, &mean), &darkest))) in out.iter_mut().zip(around).enumerate() {
                let (walls, tissue) = (depth(tissue), depth(tissue).min(brightest));
                let above = |level: f32| (tissue - level).max(0.0);
                let drop = MEAN_SHARE * above(depth(mean)) + DARKEST_SHARE * above(depth(darkest)) + FLOOR_SHARE * above(floor);
                let most = if depth(darkest) < floor - BLACKER { 0.0 } else { RULE_RAISES };
                let mut change = RULE_SHARE * (tissue - drop - *out).clamp(-RULE_LOWERS, most);
                // A thin slit looks much like the line between shut folds, so the outliner often
                // leaves it out. Where the block shows that the folds part, the rule knows better.
                if let Known::Context(context) = known {
                    let (usual, deviation) = context.bin(row, column);
                    let lowest = (usual - SWEPT_REACH * deviation - 1.0) * gain;
                    if most > 0.0 && deviation * gain > SWEPT_DEVIATION && lowest < floor + SWEPT_LEVEL * span {
                        let rule = (tissue - drop).min(walls - VALLEY * span);
                        change = change.max(SWEPT_SHARE * (rule - *out));
                    }
                }
                *out = patch.light * (1.0 + prediction.contrast * (*out + change + shift).max(-LOWEST));
            }
        });
    }
}
