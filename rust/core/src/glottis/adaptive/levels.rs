//! Measuring the glottis's floor and the brightness of the folds, where the glottis is most active.

use alloc::vec::Vec;

use super::constants::*;
use super::grid::Grid;
use super::numbers::ranked;
use super::patch::{Patch, Room};
use super::ramp::Levels;
use super::reflectance::Reflectance;
use super::samples::SAMPLES;
use crate::Pixel;

/// The most points that are watched. A larger core is thinned out evenly.
const MOST_POINTS: usize = 1024;

/// A pixel of the core, in the middle row of a bin, with the range that it has covered.
#[derive(Clone, Copy)]
struct Point {
    bin: u16,
    column: u16,
    low: u8,
    high: u8,
}

pub struct Gauge {
    points: Vec<Point>,
    most_points: usize,
    /// The pixels that a point stands for.
    every: usize,
    /// For each sample, the darkest byte and the mean tissue in 256ths of a byte.
    darkest: Vec<u16>,
    tissue: Vec<u16>,
}

impl Gauge {
    pub fn new(room: Room) -> Self {
        let most_points = MOST_POINTS.min(room.pixels / 16);
        let each_sample = || Vec::with_capacity(SAMPLES);
        Self {
            points: Vec::with_capacity(most_points),
            most_points,
            every: 1,
            darkest: each_sample(),
            tissue: each_sample(),
        }
    }

    /// Chooses the points of `patch` to watch: those whose cell weighs more than `least`.
    pub fn restart(&mut self, patch: &Patch, grid: Grid, weights: &[u8], least: u8) {
        self.points.clear();
        self.darkest.clear();
        self.tissue.clear();
        let (mut met, mut every) = (0, 1);
        for bin in 0..patch.zone().rows / patch.bin {
            let row = bin * patch.bin + patch.bin / 2;
            for column in patch.columns(row) {
                if weights[grid.index(patch.in_frame(row, column))] <= least {
                    continue;
                }
                if met % every == 0 && self.points.len() == self.most_points {
                    let mut places = 0..;
                    self.points.retain(|_| places.next().is_some_and(|place| place % 2 == 0));
                    every *= 2;
                }
                if met % every == 0 {
                    self.points.push(Point {
                        bin: bin as u16,
                        column: column as u16,
                        low: 255,
                        high: 0,
                    });
                }
                met += 1;
            }
        }
        self.every = every;
    }

    /// Counts the frame whose tissue has just been found.
    pub fn add<P: Pixel>(&mut self, patch: &Patch, reflectance: &Reflectance<P>) {
        let (mut darkest, mut total) = (255, 0);
        for points in self.points.chunk_by_mut(|a, b| a.bin == b.bin) {
            let bin = usize::from(points[0].bin);
            let pixels = reflectance.pixels(patch, bin * patch.bin + patch.bin / 2);
            let tissue = reflectance.tissue(patch, bin);
            for point in points {
                let tissue = tissue[usize::from(point.column / 2)];
                let level = pixels[usize::from(point.column)].min(tissue);
                (point.low, point.high) = (point.low.min(level), point.high.max(level));
                // A thin slit may lie between the points.
                let between = pixels[..patch.zone().columns][usize::from(point.column)..]
                    .iter()
                    .take(self.every);
                darkest = between.copied().fold(darkest.min(level), u8::min);
                total += u32::from(tissue);
            }
        }
        self.darkest.push(darkest.into());
        self.tissue.push((256 * total / self.points.len().max(1) as u32) as u16);
    }

    /// The levels, given those whose ramp the frames were read through.
    pub fn levels(&self, before: Levels, vibrating: bool) -> Option<Levels> {
        let typical = ranked(self.tissue.iter().copied(), self.tissue.len() / 2);
        let mut tissue = f64::from(typical) / 256.0;
        // The floor shows in the samples that are wide open, however few, but not in dim ones.
        let lit = self
            .darkest
            .iter()
            .zip(&self.tissue)
            .filter(|&(_, &tissue)| tissue >= typical - typical / 4);
        let darkest = lit.map(|(&darkest, _)| darkest);
        let lowest = f64::from(darkest.clone().min()?);
        let open = darkest
            .filter(|&level| f64::from(level) <= lowest + FLOOR_BAND * (tissue - lowest).max(0.0));
        let floor = f64::from(ranked(open.clone(), (FLOOR_RANK * open.count() as f64) as usize));
        if vibrating {
            // Something brighter than the folds may stand beside them, but a pixel that an edge
            // passes over swings about the middle of the floor and the fold itself.
            let (mut weights, mut sum) = (0, 0);
            for point in &self.points {
                let weight = u64::from(point.high.saturating_sub(point.low)).pow(2);
                weights += weight;
                sum += weight * (u64::from(point.high) + u64::from(point.low));
            }
            let fold = sum as f64 / weights.max(1) as f64 - floor;
            tissue = tissue.min(floor + SWING_SHARE * (fold - floor));
        }
        (tissue - floor >= 2.0)
            .then(|| Levels { floor: before.level_of(floor), tissue: before.level_of(tissue) })
    }
}
