//! The connected stretch of cells around a map's peak.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::darkness::UNIT;
use super::grid::Grid;
use super::numbers::{Moments, Spread, ranked, whole};
use crate::kernels::components::{Components, Connectivity};
use crate::kernels::runs::{most_runs, push_nonzero};
use crate::{Level, Rect, Run, Shape};

/// How far, in cells, the surroundings of a region reach.
const SURROUNDINGS: usize = 2;

/// What a map looks like from its region.
#[derive(Clone, Copy, Default)]
pub struct Peak {
    /// Where the peak is in the map.
    pub cell: usize,
    /// The peak above the map's median.
    pub height: f64,
    /// The map's median.
    pub background: f64,
    /// The region's share of the map's energy.
    pub share: f64,
    /// The peak over the highest cell beyond the region's surroundings.
    pub lead: f64,
}

/// Where a region grows from.
#[derive(Clone, Copy)]
pub enum Seed<'a> {
    Highest,
    /// The highest of the cells that are not 0 here.
    HighestOf(&'a [u8]),
    At(usize),
}

pub struct Region {
    grid: Grid,
    /// The map to look at, which the caller fills.
    pub map: Vec<u16>,
    blurred: Vec<u16>,
    /// From 0 outside the region to 255 at the peak.
    pub weights: Vec<u8>,
    /// 255 in the region and its surroundings, else 0.
    pub near: Vec<u8>,
    top: u16,
    runs: Vec<Run>,
    components: Components,
}

impl Region {
    pub fn new(grid: Grid) -> Self {
        let (size, runs) = (grid.map().pixels(), most_runs(grid.shape));
        Self {
            grid,
            map: vec![0; size],
            blurred: vec![0; size],
            weights: vec![0; size],
            near: vec![0; size],
            top: 0,
            runs: Vec::with_capacity(runs),
            components: Components::with_capacity(runs),
        }
    }

    /// Finds the region around a peak of `map` inside `rect`.
    pub fn find(&mut self, level: Level, rect: Rect, seed: Seed<'_>) -> Option<Peak> {
        let grid = self.grid;
        let (at, background) = dispatch!(level, _simd => {
            self.blur();
            let gutter = self.map.len() - grid.shape.pixels();
            let background = ranked(self.map.iter().copied(), gutter + grid.shape.pixels() / 2);
            grid.clear_outside(rect, &mut self.map);
            for cell in &mut self.map {
                *cell = cell.saturating_sub(background);
            }
            let at = match seed {
                Seed::Highest => highest(self.map.iter().copied()),
                Seed::HighestOf(cells) => {
                    highest(self.map.iter().zip(cells).map(|(&cell, &of)| if of == 0 { 0 } else { cell }))
                }
                Seed::At(cell) => Some(cell),
            };
            (at, background)
        });
        let (at, top) = at.map(|at| (at, self.map[at]))?;
        self.top = top;
        self.grow(level, at);
        let (mut inside, mut all, mut rival) = (0, 0, 1);
        for ((&cell, &weight), &near) in self.map.iter().zip(&self.weights).zip(&self.near) {
            let energy = u64::from(u32::from(cell) * u32::from(cell));
            all += energy;
            inside += if weight == 0 { 0 } else { energy };
            rival = rival.max(if near == 0 { cell } else { 0 });
        }
        Some(Peak {
            cell: at,
            height: f64::from(top) / f64::from(UNIT),
            background: f64::from(background) / f64::from(UNIT),
            share: inside as f64 / all as f64,
            lead: f64::from(top) / f64::from(rival),
        })
    }

    /// Smooths the map with weights of 1, 2 and 1 each way. Beyond the grid it is 0.
    #[inline(always)]
    fn blur(&mut self) {
        let Self { map, blurred, grid, .. } = self;
        let pass = |from: &[u16], to: &mut [u16], distance: usize| {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = 2 * from + 2);
            to.iter_mut().zip(&from[distance..]).for_each(|(to, from)| *to += from);
            to[distance..].iter_mut().zip(from).for_each(|(to, from)| *to += from);
            to.iter_mut().for_each(|to| *to >>= 2);
        };
        pass(map, blurred, 1);
        pass(blurred, map, grid.map().columns);
        for row in map.chunks_exact_mut(grid.map().columns) {
            row[grid.shape.columns..].fill(0);
        }
    }

    /// Keeps the cells above a share of the peak that are joined to the one at `at`.
    fn grow(&mut self, level: Level, at: usize) {
        let (grid, top) = (self.grid, self.top);
        let least = (REGION * f64::from(top)) as u16;
        self.runs.clear();
        dispatch!(level, simd => {
            for (above, &cell) in self.weights.iter_mut().zip(&self.map) {
                *above = u8::from(cell > least);
            }
            for row in 0..grid.shape.rows {
                push_nonzero(simd, &self.weights[grid.row(row)], row, 0, &mut self.runs);
            }
        });
        let cells = |run: &Run| {
            let first = grid.row(usize::from(run.row)).start;
            first + usize::from(run.start)..first + usize::from(run.stop)
        };
        let (labels, _) = self.components.label(&self.runs, Connectivity::Eight);
        let own = self.runs.iter().position(|run| cells(run).contains(&at)).map(|run| labels[run]);
        let mut labels = labels.iter();
        self.runs.retain(|_| labels.next().copied() == own);

        self.weights.fill(0);
        self.near.fill(0);
        for run in &self.runs {
            for index in cells(run) {
                self.weights[index] = relative(self.map[index], top);
            }
            let around = |first: u16, stop: u16, limit: usize| {
                usize::from(first).saturating_sub(SURROUNDINGS)
                    ..(usize::from(stop) + SURROUNDINGS).min(limit)
            };
            for row in around(run.row, run.row + 1, grid.shape.rows) {
                self.near[grid.row(row)][around(run.start, run.stop, grid.shape.columns)].fill(255);
            }
        }
    }

    /// Gives weight to the strong cells elsewhere whose middle pixel is `in_line`. Where the folds
    /// touch half-way along, the glottis is active in separate places.
    pub fn adopt(&mut self, in_line: impl Fn((usize, usize)) -> bool) {
        let (columns, least) = (self.grid.map().columns, (OTHER_PART * f64::from(self.top)) as u16);
        for (index, (weight, &cell)) in self.weights.iter_mut().zip(&self.map).enumerate() {
            if cell > least && in_line(self.grid.centre(index / columns, index % columns)) {
                *weight = relative(cell, self.top);
            }
        }
    }

    /// The middle pixels of the cells that have weight.
    pub fn pixels(&self) -> impl Iterator<Item = (usize, usize)> {
        let columns = self.grid.map().columns;
        let cells = self.weights.iter().enumerate().filter(|&(_, &weight)| weight > 0);
        cells.map(move |(index, _)| self.grid.centre(index / columns, index % columns))
    }

    /// The region's cells as row, column and weight.
    fn cells(&self) -> impl Iterator<Item = (usize, usize, u8)> {
        self.runs.iter().flat_map(move |run| {
            let row = usize::from(run.row);
            let weights = &self.weights[self.grid.row(row)];
            (usize::from(run.start)..usize::from(run.stop))
                .map(move |column| (row, column, weights[column]))
        })
    }

    pub fn touches_edge(&self) -> bool {
        let Shape { rows, columns } = self.grid.shape;
        self.cells().any(|(row, column, _)| {
            row.min(column) == 0 || row + 1 == rows || column + 1 == columns
        })
    }

    /// The direction of the map's ridges in the region, as the spread of points along them. Unlike
    /// the region's own shape, it stays true when the larynx drifts sideways.
    pub fn ridges(&self) -> Spread {
        let grid = self.grid;
        let height = |row: usize, column: usize| {
            let inside = row < grid.shape.rows && column < grid.shape.columns;
            if inside { f64::from(self.map[grid.row(row).start + column]) } else { 0.0 }
        };
        let mut spread = Spread::default();
        for (row, column, weight) in self.cells() {
            let down = height(row + 1, column) - height(row.wrapping_sub(1), column);
            let right = height(row, column + 1) - height(row, column.wrapping_sub(1));
            spread.add(right, -down, f64::from(weight));
        }
        spread
    }

    /// The ellipse of the region's moments: its length over its width, and the region's area over
    /// the ellipse's, which is small for a bent or forked crease.
    pub fn ellipse(&self) -> (f64, f64) {
        let (mut moments, mut area) = (Moments::default(), 0.0);
        for (row, column, weight) in self.cells() {
            moments.add(row as f64, column as f64, f64::from(weight));
            area += 1.0;
        }
        let (long, short) = moments.spread().extremes();
        // A cell is no point: it has a variance of its own.
        let [long, short] = [long, short].map(|sum| sum / moments.weight() + 1.0 / 12.0);
        (libm::sqrt(long / short), area / (4.0 * core::f64::consts::PI * libm::sqrt(long * short)))
    }
}

/// The place of the first of the highest values, unless all are 0.
#[inline(always)]
fn highest(mut values: impl Iterator<Item = u16> + Clone) -> Option<usize> {
    let top = values.clone().fold(0, u16::max);
    values.position(|value| value == top).filter(|_| top > 0)
}

fn relative(cell: u16, top: u16) -> u8 {
    (255 * u32::from(cell) / u32::from(top)).min(255) as u8
}

/// A share of the peak as a weight.
pub fn weight_of(share: f64) -> u8 {
    whole(255.0 * share).min(255) as u8
}
