//! What rough masks of the samples tell: the glottis's axis and size, and where it has been.

use alloc::vec;
use alloc::vec::Vec;

use super::constants::*;
use super::grid::Grid;
use super::numbers::{Moments, Spread, ranked};
use super::patch::Patch;
use super::samples::SAMPLES;
use crate::Run;

pub struct Outline {
    grid: Grid,
    /// For each cell, a bit for each sample in which it was open.
    open: Vec<u32>,
    /// For each sample with a mask, its rows and its width.
    lengths: Vec<u16>,
    widths: Vec<u16>,
    /// For every sample, its area, in order of size.
    areas: Vec<u32>,
    pub spread: Spread,
}

impl Outline {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            open: vec![0; grid.map().pixels()],
            lengths: Vec::with_capacity(SAMPLES),
            widths: Vec::with_capacity(SAMPLES),
            areas: Vec::with_capacity(SAMPLES),
            spread: Spread::default(),
        }
    }

    pub fn restart(&mut self) {
        self.open.fill(0);
        self.lengths.clear();
        self.widths.clear();
        self.areas.clear();
        self.spread = Spread::default();
    }

    /// Counts a sample's mask.
    pub fn add(&mut self, patch: &Patch, mask: &[Run]) {
        let area = mask.iter().map(|run| run.pixels()).sum();
        self.areas.insert(self.areas.partition_point(|&other| other < area), area);
        if mask.is_empty() {
            return;
        }
        let bit = 1 << self.lengths.len();
        // Each mask about its own centre, so that drift does not turn the axis.
        let (mut middles, mut within_rows) = (Moments::default(), 0.0);
        for run in mask {
            let [row, start, stop] = [run.row, run.start, run.stop].map(usize::from);
            for column in (start..stop).step_by(self.grid.cell()).chain([stop - 1]) {
                self.open[self.grid.index(patch.in_frame(row, column))] |= bit;
            }
            let (first, last) = (patch.in_frame(row, start), patch.in_frame(row, stop - 1));
            let width = f64::from(run.pixels());
            middles.add((first.0 + last.0) as f64 / 2.0, (first.1 + last.1) as f64 / 2.0, width);
            within_rows += width * (width * width - 1.0);
        }
        let (rows, columns) = patch.axis.turn((0.0, within_rows / 12.0));
        self.spread.merge(middles.spread());
        self.spread.merge(Spread { rows, columns, both: 0.0 });
        self.lengths.push(mask.chunk_by(|a, b| a.row == b.row).count() as u16);
        let widths = mask.iter().map(|run| run.stop - run.start);
        self.widths.push(ranked(widths, (WIDTH_RANK * mask.len() as f64) as usize));
    }

    /// The rows and the width of the second most open mask, since one may have leaked.
    pub fn extent(&self) -> Option<(f64, f64)> {
        let rank = self.lengths.len().checked_sub(1)?.saturating_sub(1);
        Some((
            ranked(self.lengths.iter().copied(), rank).into(),
            ranked(self.widths.iter().copied(), rank).into(),
        ))
    }

    /// The share of the area that comes and goes, leaving out an eighth of the samples at each end.
    pub fn swing(&self) -> f64 {
        let outliers = self.areas.len() / 8;
        let (least, most) = (self.areas[outliers], self.areas[self.areas.len() - 1 - outliers]);
        1.0 - f64::from(least) / f64::from(most.max(1))
    }

    pub fn ever_open(&self, cell: usize) -> bool {
        self.open[cell] != 0
    }

    /// For each cell, whether it was open in more than `share` of the masks.
    pub fn open_in(&self, share: f64) -> impl Iterator<Item = bool> + Clone {
        let least = (share * self.lengths.len() as f64) as u32;
        self.open.iter().map(move |&samples| samples != 0 && samples.count_ones() > least)
    }
}
