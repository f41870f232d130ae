//! How much darker each cell is than the tissue around it, and the two maps made from that: where
//! the darkness varies over time, and where one frame has a deep valley between bright walls.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::grid::{GUTTER, Grid};
use super::ramp::Ramp;
use super::samples::Light;
use crate::kernels::morphology::{Filter, Plane, Radius};
use crate::{Level, Pixel, Shape};

/// The value in a map that stands for 1.
pub const UNIT: f32 = 4096.0;
/// The closings' radii in cells: for a slit, for a glottis in voice, and for one wide open.
const RADII: [usize; 3] = [1, 3, GUTTER / 2 - 1];
const MARGIN: usize = 2 * RADII[2] + 1;

/// Sums over the samples, for each cell.
struct Sums {
    values: Vec<u16>,
    squares: Vec<u32>,
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, values: impl Iterator<Item = u8>) {
        for ((sum, squares), value) in self.values.iter_mut().zip(&mut self.squares).zip(values) {
            *sum += u16::from(value);
            *squares += u32::from(u16::from(value) * u16::from(value));
        }
    }

    /// Each cell's variance, times the square of `count`.
    #[inline(always)]
    fn variances(&self, count: u32) -> impl Iterator<Item = u32> {
        let sums = self.values.iter().zip(&self.squares);
        sums.map(move |(&sum, &squares)| count * squares - u32::from(sum) * u32::from(sum))
    }
}

pub struct Darkness {
    grid: Grid,
    ramp: Ramp,
    /// The typical byte of lit tissue.
    lit: f32,
    /// The sample in hand, in a black margin: what is dark up to the frame's edge is no valley.
    cells: Plane<u8>,
    tissue: Plane<u8>,
    spare: Plane<u8>,
    count: u32,
    brightness: Sums,
    /// For the two smaller closings: the darkness, and the brightest tissue.
    depth: [(Sums, Vec<u8>); 2],
}

impl Darkness {
    pub fn new(grid: Grid) -> Self {
        let size = grid.map().pixels();
        let plane = || Plane::with_capacity(padded(grid).pixels());
        let sums = || Sums { values: vec![0; size], squares: vec![0; size] };
        Self {
            grid,
            ramp: Ramp::default(),
            lit: 0.0,
            cells: plane(),
            tissue: plane(),
            spare: plane(),
            count: 0,
            brightness: sums(),
            depth: [(); 2].map(|()| (sums(), vec![0; size])),
        }
    }

    /// Starts on a block whose levels are these.
    pub fn restart(&mut self, Light { black, lit, white }: Light) {
        let range = (white - black).max(1.0);
        self.ramp = Ramp::new(black, range);
        self.lit = (255.0 * (lit - black) / range).max(1.0) as f32;
        self.count = 0;
        let [(narrow, narrow_tissue), (wide, wide_tissue)] = &mut self.depth;
        for sums in [&mut self.brightness, narrow, wide] {
            sums.values.fill(0);
            sums.squares.fill(0);
        }
        narrow_tissue.fill(0);
        wide_tissue.fill(0);
    }

    /// Takes a sample in hand.
    pub fn load<P: Pixel>(&mut self, level: Level, map: &[P]) {
        let cells = self.cells.reset(padded(self.grid));
        self.ramp.apply(level, map, &mut cells[MARGIN * self.grid.map().columns..]);
    }

    /// The sample in hand, and its closing of the size `RADII[scale]`.
    fn close(&mut self, level: Level, scale: usize) -> (&[u8], &[u8]) {
        let radius = Radius::new(RADII[scale], RADII[scale]);
        let closing = [Filter::Dilate(radius), Filter::Erode(radius)];
        self.tissue.filter_from(level, &self.cells, &closing, &mut self.spare);
        let rows = MARGIN..MARGIN + self.grid.shape.rows;
        (self.cells.rows(rows.clone()), self.tissue.rows(rows))
    }

    /// Counts the sample in hand towards the activity.
    pub fn accumulate(&mut self, level: Level) {
        let rows = MARGIN..MARGIN + self.grid.shape.rows;
        self.count += 1;
        for scale in 0..2 {
            self.close(level, scale);
            let (cells, tissue) = (self.cells.rows(rows.clone()), self.tissue.rows(rows.clone()));
            let (depth, brightest) = &mut self.depth[scale];
            dispatch!(level, _simd => {
                depth.add(tissue.iter().zip(cells).map(|(tissue, cell)| tissue - cell));
                for (brightest, &tissue) in brightest.iter_mut().zip(tissue) {
                    *brightest = tissue.max(*brightest);
                }
                if scale == 0 {
                    self.brightness.add(cells.iter().copied());
                }
            });
        }
    }

    /// Writes how much each cell's relative darkness varies. The cell's own brightness must vary
    /// as much, or a highlight that flickers beside it would count.
    pub fn activity(&self, level: Level, map: &mut [u16]) {
        let damping = ACTIVITY_DAMPING as f32 * self.lit + 2.0;
        map.fill(0);
        for ((depth, tissue), share) in self.depth.iter().zip([1.0, WIDE_ACTIVITY as f32]) {
            let scale = share * UNIT / self.count as f32;
            dispatch!(level, _simd => {
                let variances = depth.variances(self.count).zip(self.brightness.variances(self.count));
                for ((out, (dark, bright)), &tissue) in map.iter_mut().zip(variances).zip(tissue) {
                    let deviation = libm::sqrtf(dark.min(bright) as f32);
                    *out += (scale * deviation / (f32::from(tissue) + damping)) as u16;
                }
            });
        }
    }

    /// Writes how like an opening each cell of the sample in hand is: dark for its walls, which
    /// are lit. Returns the mean at the smallest scale, which measures the scene's fine texture.
    pub fn valleys(&mut self, level: Level, map: &mut [u16]) -> f64 {
        let (lit, area) = (self.lit, self.grid.shape.pixels() as f64);
        let damping = VALLEY_DAMPING as f32 * lit + 2.0;
        let scale = UNIT / lit;
        let mut texture = 0.0;
        map.fill(0);
        for closing in 0..RADII.len() {
            let (cells, tissue) = self.close(level, closing);
            dispatch!(level, _simd => {
                for ((out, &cell), &tissue) in map.iter_mut().zip(cells).zip(tissue) {
                    let depth = f32::from(tissue - cell) / (f32::from(tissue) + damping);
                    *out += (depth * depth * f32::from(tissue).min(lit) * scale) as u16;
                }
            });
            if closing == 0 {
                let total: u32 = map.iter().map(|&cell| u32::from(cell)).sum();
                texture = f64::from(total) / area / f64::from(UNIT);
            }
        }
        texture
    }

    /// The darkness of the sample in hand, summed where `near` is not 0, and weighted by `weights`.
    pub fn summed(&mut self, level: Level, near: &[u8], weights: &[u8]) -> (u32, u32) {
        let (cells, tissue) = self.close(level, 1);
        dispatch!(level, _simd => {
            let (mut plain, mut weighted) = (0, 0);
            for (((&cell, &tissue), &near), &weight) in cells.iter().zip(tissue).zip(near).zip(weights) {
                let depth = u32::from((tissue - cell) & near);
                plain += depth;
                weighted += depth * u32::from(weight);
            }
            (plain, weighted)
        })
    }

    /// The deviation that [`summed`](Self::summed) would have if all cells varied in step.
    pub fn deviation_in_step(&self, near: &[u8]) -> f64 {
        let variances = self.depth[1].0.variances(self.count).zip(near);
        let deviations =
            variances.filter(|&(_, &near)| near != 0).map(|(variance, _)| variance.isqrt());
        f64::from(deviations.sum::<u32>()) / f64::from(self.count)
    }

    /// The mean brightness, relative to lit tissue, of the walls of the sample's valley in `near`.
    pub fn walls(&self, near: &[u8], weights: &[u8]) -> f64 {
        let cells = self.cells.rows(MARGIN..MARGIN + self.grid.shape.rows);
        let (mut sum, mut count) = (0, 0);
        for ((&cell, &near), &weight) in cells.iter().zip(near).zip(weights) {
            let wall = u32::from(near != 0 && weight == 0);
            sum += wall * u32::from(cell);
            count += wall;
        }
        f64::from(sum) / f64::from(count.max(1)) / f64::from(self.lit)
    }
}

fn padded(grid: Grid) -> Shape {
    Shape::new(grid.shape.rows + 2 * MARGIN, grid.map().columns)
}
