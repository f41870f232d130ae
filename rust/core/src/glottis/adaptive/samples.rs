//! The few frames of a block that its model is made from, shrunk to cells.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::grid::Grid;
use super::ramp::scaled;
use crate::kernels::morphology::{Filter, Plane, Radius, mean_up};
use crate::{Frame, Image, Level, Pixel, Shape};

/// The most frames of a block that are surveyed.
pub const SAMPLES: usize = 32;

/// The frames to survey: one from each of equal stretches of the block. Its place in the stretch
/// moves by the golden ratio, since an even stride can lock on to the pitch and see one phase.
pub fn sampled_frames(block_frames: usize) -> impl Iterator<Item = usize> {
    let count = block_frames.min(SAMPLES);
    (0..count).map(move |sample| {
        let [start, stop] = [sample, sample + 1].map(|edge| edge * block_frames / count);
        start + (((sample * 40_503 % 65_536) * (stop - start)) >> 16)
    })
}

/// The levels of a block.
#[derive(Clone, Copy)]
pub struct Light {
    pub black: f64,
    /// The typical level of the lit part of the view.
    pub lit: f64,
    pub white: f64,
}

/// One surveyed frame.
#[derive(Clone, Copy)]
struct Sample {
    frame: usize,
    /// Its place in the store of maps.
    slot: usize,
    darkest: u16,
    brightest: u16,
    sum: u64,
    squares: u64,
    /// The covariance of cells two rows apart: the picture's variance without that of its noise.
    structure: f64,
}

pub struct Samples<P> {
    grid: Grid,
    taken: Vec<Sample>,
    maps: Vec<P>,
    half_cells: [Plane<P>; 2],
}

impl<P: Pixel> Samples<P> {
    pub fn new(grid: Grid, block_frames: usize) -> Self {
        let count = block_frames.min(SAMPLES);
        Self {
            grid,
            taken: Vec::with_capacity(count),
            maps: vec![P::default(); count * grid.map().pixels()],
            half_cells: [(); 2].map(|()| Plane::with_capacity(half_cells(grid).pixels())),
        }
    }

    pub fn clear(&mut self) {
        self.taken.clear();
    }

    pub fn len(&self) -> usize {
        self.taken.len()
    }

    /// The place of a sample in its block.
    pub fn frame(&self, sample: usize) -> usize {
        self.taken[sample].frame
    }

    /// A sample's cells.
    pub fn map(&self, sample: usize) -> &[P] {
        let size = self.grid.map().pixels();
        &self.maps[self.taken[sample].slot * size..][..size]
    }

    /// Shrinks frame `index` of the block to cells, taking out highlights half-way.
    pub fn take(&mut self, level: Level, frame: Frame<'_, P>, index: usize, grey: &mut Vec<P>) {
        let (grid, slot) = (self.grid, self.taken.len());
        let [plane, spare] = &mut self.half_cells;
        let image = frame.grey(level, frame.shape().whole(), grey);
        let shape = half_cells(grid);
        shrink(level, image, grid.cell() / 2, shape.columns, plane.reset(shape));
        let speck = Radius::new(1, 1);
        plane.filter(level, &[Filter::Erode(speck), Filter::Dilate(speck)], spare);

        let map = &mut self.maps[slot * grid.map().pixels()..][..grid.map().pixels()];
        // Halving whole rows is quickest; the ring of cells that the opening spoilt is then cut.
        let opened = Image::strided(plane.rows(0..shape.rows), shape, shape.columns);
        let cells = Shape::new(shape.rows / 2, shape.columns / 2);
        shrink(level, opened, 2, cells.columns, spare.reset(cells));
        for row in 0..grid.shape.rows {
            map[grid.row(row)].copy_from_slice(&spare.row(row + 1)[1..=grid.shape.columns]);
        }
        self.taken.push(dispatch!(level, _simd => describe(grid, map, index, slot)));
    }

    /// Drops the blank, burnt-out and pure-noise samples, which would make every crease look active.
    pub fn drop_empty(&mut self) {
        let total: f64 = self.taken.iter().map(|sample| sample.structure.max(0.0)).sum();
        let least = total / self.taken.len() as f64 / 16.0;
        // A plain scene with its glottis shut has no structure either, but its light is the same.
        let Some(richest) =
            self.taken.iter().copied().reduce(|a, b| if b.structure > a.structure { b } else { a })
        else {
            return;
        };
        let same_light = |sample: &Sample| sample.sum.abs_diff(richest.sum) < richest.sum / 32;
        self.taken.retain(|sample| least > 0.0 && (sample.structure > least || same_light(sample)));
    }

    pub fn light(&self) -> Light {
        let cells = (self.taken.len() * self.grid.shape.pixels()) as f64;
        let black = f64::from(self.taken.iter().map(|sample| sample.darkest).min().unwrap_or(0));
        let white = self.taken.iter().map(|sample| sample.brightest).max().unwrap_or(0);
        let sum = self.taken.iter().map(|sample| sample.sum).sum::<u64>() as f64;
        let squares = self.taken.iter().map(|sample| sample.squares).sum::<u64>() as f64;
        // The plain mean counts the black around the endoscope's disc, and the mean weighted by
        // brightness favours highlights. Lit tissue lies between them.
        let above = (sum - black * cells).max(1.0);
        let weighted = (squares - black * (2.0 * sum - black * cells)) / above;
        let lit = (above / cells + weighted) / 2.0;
        let white = f64::from(white).min(black + WHITE_OVER_LIT * lit);
        Light { black, lit: black + lit, white }
    }
}

fn half_cells(grid: Grid) -> Shape {
    Shape::new(2 * (grid.shape.rows + 2), 2 * (grid.shape.columns + 2))
}

/// Fills `out` with the means of squares of `side` pixels.
fn shrink<P: Pixel>(level: Level, image: Image<'_, P>, side: usize, columns: usize, out: &mut [P]) {
    dispatch!(level, _simd => {
        for (row, out) in out.chunks_exact_mut(columns).enumerate() {
            let source = |line: usize| &image.row(row * side + line)[..columns * side];
            match side {
                1 => out.copy_from_slice(source(0)),
                2 => halve(source(0), source(1), out),
                4 => quarter([source(0), source(1), source(2), source(3)], out),
                _ => {
                    for (column, out) in out.iter_mut().enumerate() {
                        let square = (0..side).flat_map(|line| &source(line)[column * side..][..side]);
                        let sum: u64 = square.map(|pixel| u64::from(pixel.widen())).sum();
                        *out = P::narrow((sum / (side * side) as u64) as u32);
                    }
                }
            }
        }
    });
}

/// Fills `out` with the means of 2 by 2 pixels.
#[inline(always)]
pub fn halve<P: Pixel>(upper: &[P], lower: &[P], out: &mut [P]) {
    let pairs = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
    for (out, (upper, lower)) in out.iter_mut().zip(pairs) {
        let sum = mean_up(upper[0], lower[0]).widen() + mean_up(upper[1], lower[1]).widen();
        *out = P::narrow(sum >> 1);
    }
}

#[inline(always)]
fn quarter<P: Pixel>(rows: [&[P]; 4], out: &mut [P]) {
    let [a, b, c, d] = rows.map(|row| row.as_chunks::<4>().0);
    let sum = |four: &[P; 4]| four[0].widen() + four[1].widen() + four[2].widen() + four[3].widen();
    for ((((out, a), b), c), d) in out.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        *out = P::narrow((sum(a) + sum(b) + sum(c) + sum(d)) >> 4);
    }
}

#[inline(always)]
fn describe<P: Pixel>(grid: Grid, map: &[P], frame: usize, slot: usize) -> Sample {
    let mut darkest = P::MAX;
    for row in 0..grid.shape.rows {
        darkest = map[grid.row(row)].iter().copied().fold(darkest, P::min);
    }
    let brightest = map.iter().copied().fold(P::default(), P::max);
    let unit = 1u64 << (16 - P::BITS);
    let below = &map[2 * grid.map().columns..];
    let above = &map[..below.len()];
    let pairs = (grid.shape.pixels() - 2 * grid.shape.columns) as f64;
    let mean_product = total(above) as f64 * total(below) as f64 / pairs;
    Sample {
        frame,
        slot,
        darkest: scaled(darkest),
        brightest: scaled(brightest),
        sum: total(map) * unit,
        squares: products(map, map) * unit * unit,
        structure: (products(above, below) as f64 - mean_product) / pairs,
    }
}

// A grid has at most 20,000 cells, so that these sums of 16 bits, and of 8 by 8, fit in 32.
#[inline(always)]
fn total<P: Pixel>(cells: &[P]) -> u64 {
    u64::from(cells.iter().map(|cell| cell.widen()).sum::<u32>())
}

#[inline(always)]
fn products<P: Pixel>(a: &[P], b: &[P]) -> u64 {
    let products = a.iter().zip(b).map(|(a, b)| a.widen() * b.widen());
    if P::BITS == 8 { u64::from(products.sum::<u32>()) } else { products.map(u64::from).sum() }
}
