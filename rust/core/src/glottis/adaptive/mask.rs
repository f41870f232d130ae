//! From an outline to a mask: the pixels below their thresholds, less the parts with too little
//! evidence.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::constants::*;
use super::edge::BINS;
use super::outline::Outline;
use super::pose::Place;
use super::zone::Zone;
use crate::kernels::components::{Components, Connectivity};
use crate::kernels::interpolate::{Grid, PLACES};
use crate::{Level, Pixel, Rect, Run, Shape};

/// How much the mask depends on the threshold: the pixels that are below it even if it is lowered
/// by [`STABILITY_DEPTH`], and those that are if it is raised.
#[derive(Clone, Copy, Default)]
pub struct Stability {
    pub certain: u32,
    pub possible: u32,
}

pub struct Masker {
    /// The thresholds, with one more row and column to interpolate with.
    grid: Vec<f32>,
    runs: Vec<Run>,
    /// For each run, and later for each part.
    evidence: Vec<f32>,
    most_runs: usize,
    components: Components,
}

impl Masker {
    pub fn new(frame: Shape) -> Self {
        let most_runs = (frame.pixels() / 16).min(64 * frame.rows) + frame.rows;
        // The limit is checked after each row.
        let room = most_runs + frame.columns.div_ceil(2);
        Self {
            grid: alloc::vec![0.0; (BINS + 1) * BINS + 1],
            runs: Vec::with_capacity(room),
            evidence: Vec::with_capacity(room),
            most_runs,
            components: Components::with_capacity(room),
        }
    }

    /// Appends the glottis within `bounds` to `mask`. Returns nothing for a mess of specks.
    pub fn mask<P: Pixel>(
        &mut self,
        level: Level,
        zone: &Zone<P>,
        outline: &Outline,
        bounds: Rect,
        sensitivity: f32,
        mask: &mut Vec<Run>,
    ) -> Option<Stability> {
        let stability = self.threshold(level, zone, outline, bounds)?;
        let (labels, parts) = self.components.label(&self.runs, Connectivity::Eight);
        // No run comes before its part's number, so the sums can take the runs' places.
        for (run, &part) in labels.iter().enumerate() {
            let evidence = core::mem::take(&mut self.evidence[run]);
            self.evidence[part as usize] += evidence;
        }
        // A longer glottis gathers more evidence, and so do the shadows around it.
        let size = zone.pose.length / USUAL_LENGTH;
        let unit = outline.scores.contrast * size * size / sensitivity;
        if self.evidence[..parts].iter().any(|&evidence| evidence > MAIN_EVIDENCE * unit) {
            let kept =
                |&(_, &part): &(&Run, &u32)| self.evidence[part as usize] > PART_EVIDENCE * unit;
            mask.extend(self.runs.iter().zip(labels).filter(kept).map(|(&run, _)| run));
        }
        Some(stability)
    }

    fn threshold<P: Pixel>(
        &mut self,
        level: Level,
        zone: &Zone<P>,
        outline: &Outline,
        bounds: Rect,
    ) -> Option<Stability> {
        let Self { grid, runs, evidence, most_runs, .. } = self;
        runs.clear();
        evidence.clear();
        grid[..BINS * BINS].copy_from_slice(outline.thresholds.as_flattened());
        let grid =
            Grid { values: grid, stride: BINS, first: [0.0; 2], last: [(BINS - 1) as f32; 2] };
        let to_patch = zone.pose.to_frame().inverse();
        let step = to_patch.across.map(|pixels| pixels / 2.0);
        let [shift, most] =
            [STABILITY_DEPTH, EVIDENCE_DEPTH].map(|depth| depth * outline.scores.contrast);
        let Rect { top, left, bottom, right } = outline.extent;
        let ends = [[top, bottom], [left, right]].map(|bins| bins.map(|bin| 2.0 * bin as f32));
        let rect = zone.pose.to_frame().bounds(
            [ends[0][0], ends[1][0]],
            [ends[0][1], ends[1][1]],
            zone.frame,
        );
        let columns = rect.left.max(bounds.left)..rect.right.min(bounds.right);
        let columns_per_pixel = to_patch.across.map(f32::recip);
        let mut stability = Stability::default();
        dispatch!(level, simd => {
            let mut highest = f32x16::splat(simd, f32::MIN);
            for thresholds in outline.thresholds.as_flattened().as_chunks::<PLACES>().0 {
                highest = highest.max(f32x16::load_array(simd, *thresholds));
            }
            let highest = highest.reduce_max() + shift;
            for row in rect.top.max(bounds.top)..rect.bottom.min(bounds.bottom) {
                let start = to_patch.at([row as f32 + 0.5, 0.5]);
                let (mut column, stop) = between(ends, start, columns_per_pixel, &columns);
                let start = start.map(|pixels| pixels / 2.0 - 0.5);
                while column < stop {
                    let levels = f32x16::from_slice(simd, zone.levels(row, column));
                    let within = (1u64 << (stop - column).min(PLACES)) - 1;
                    // Most pixels are too bright for any threshold.
                    let dark = levels.simd_lt(highest).to_bitmask() & within;
                    if dark & 1 == 0 {
                        column += (dark.trailing_zeros() as usize).min(PLACES);
                        continue;
                    }
                    let depths = grid.along(simd, start, step, column) - levels;
                    let deeper = |depth: f32| depths.simd_gt(depth).to_bitmask() & within;
                    stability.certain += deeper(shift).count_ones();
                    stability.possible += deeper(-shift).count_ones();
                    push_runs(deeper(0.0), &depths.min(most).to_array(), row, column, runs, evidence);
                    column += PLACES;
                }
                if runs.len() > *most_runs {
                    return None;
                }
            }
            Some(stability)
        })
    }
}

/// The first of `columns` that lies between the `ends` on both axes of the patch, and one past the
/// last, for a row of the frame that starts at the patch's place `start`.
#[inline(always)]
fn between(
    ends: [[f32; 2]; 2],
    start: Place,
    columns_per_pixel: [f32; 2],
    columns: &Range<usize>,
) -> (usize, usize) {
    let (mut first, mut stop) = (columns.start as f32, columns.end as f32);
    for axis in 0..2 {
        // A row along the other axis gives infinities, which keep all of it or none.
        let [a, b] = ends[axis].map(|end| (end - start[axis]) * columns_per_pixel[axis] + 1.0);
        (first, stop) = (first.max(a.min(b)), stop.min(a.max(b)));
    }
    (first as u16 as usize, stop as u16 as usize)
}

/// Appends the runs of set `bits`, from `column` on, each with the sum of its `depths`.
#[inline(always)]
fn push_runs(
    mut bits: u64,
    depths: &[f32; PLACES],
    row: usize,
    column: usize,
    runs: &mut Vec<Run>,
    evidence: &mut Vec<f32>,
) {
    while bits != 0 {
        let first = bits.trailing_zeros() as usize;
        let stop = first + (bits >> first).trailing_ones() as usize;
        bits &= u64::MAX << stop;
        let sum: f32 = depths[first..stop].iter().sum();
        let run =
            Run { row: row as u16, start: (column + first) as u16, stop: (column + stop) as u16 };
        match runs.last_mut().zip(evidence.last_mut()) {
            Some((last, total)) if (last.row, last.stop) == (run.row, run.start) => {
                (last.stop, *total) = (run.stop, *total + sum);
            }
            _ => {
                runs.push(run);
                evidence.push(sum);
            }
        }
    }
}
