//! The loops of a network. Each gathers the inputs of a few cells, and mixes them in registers.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::map::{Layout, Map};
use super::{INPUTS, LANES, Layer};
use crate::Shape;

pub const MOST_INPUTS: usize = 80;
/// The cells that are gathered together.
const TILE: usize = 8;

#[repr(align(64))]
struct Tile([[f32; MOST_INPUTS]; TILE]);

impl Tile {
    #[inline(always)]
    fn new() -> Self {
        Self([[0.0; MOST_INPUTS]; TILE])
    }
}

/// Weights by (input, output), and a bias for each output.
#[derive(Clone, Copy, Debug)]
pub struct Dense<'a> {
    weights: &'a [[f32; LANES]],
    biases: &'a [[f32; LANES]],
}

impl<'a> Dense<'a> {
    pub fn read(floats: &mut &'a [f32], inputs: usize, outputs: usize) -> Option<Self> {
        let fits = inputs <= MOST_INPUTS && outputs > 0 && outputs.is_multiple_of(LANES);
        let (weights, biases) =
            (floats.split_off(..inputs * outputs)?, floats.split_off(..outputs)?);
        fits.then_some(Self { weights: weights.as_chunks().0, biases: biases.as_chunks().0 })
    }

    pub fn outputs(&self) -> usize {
        self.biases.len() * LANES
    }

    /// One vector of outputs for each cell of `tile`, as many at a time as the registers hold.
    #[inline(always)]
    fn mix<S: Simd>(&self, simd: S, tile: &Tile, vector: usize) -> [f32x16<S>; TILE] {
        let mut sums = [f32x16::load_array(simd, self.biases[vector]); TILE];
        match S::f32s::LEN {
            16 => self.add::<S, 8>(simd, tile, vector, &mut sums),
            8 => self.add::<S, 4>(simd, tile, vector, &mut sums),
            _ => self.add::<S, 2>(simd, tile, vector, &mut sums),
        }
        sums
    }

    #[inline(always)]
    fn add<S: Simd, const CELLS: usize>(
        &self,
        simd: S,
        tile: &Tile,
        vector: usize,
        sums: &mut [f32x16<S>; TILE],
    ) {
        let groups = sums.as_chunks_mut::<CELLS>().0.iter_mut().zip(tile.0.as_chunks::<CELLS>().0);
        for (sums, cells) in groups {
            let mut held = *sums;
            let mut at = vector;
            for input in 0..MOST_INPUTS {
                let Some(&weights) = self.weights.get(at) else { break };
                let weights = f32x16::load_array(simd, weights);
                for (sum, cell) in held.iter_mut().zip(cells) {
                    *sum += weights * cell[input];
                }
                at += self.biases.len();
            }
            *sums = held;
        }
    }
}

/// The (row, column) of each cell of a grid, a tile at a time. The last tile repeats its last cell.
#[inline(always)]
fn tiles(shape: Shape) -> impl Iterator<Item = [(usize, usize); TILE]> {
    let mut next = (0, 0);
    (0..shape.pixels().div_ceil(TILE)).map(move |_| {
        let mut places = [next; TILE];
        for place in &mut places {
            *place = next;
            if next.1 + 1 < shape.columns {
                next.1 += 1;
            } else if next.0 + 1 < shape.rows {
                next = (next.0 + 1, 0);
            }
        }
        places
    })
}

/// `strip` holds the rows under one row of windows, with a border of one, and starts as zeros.
#[inline(always)]
pub fn stem<S: Simd>(
    simd: S,
    stem: Dense<'_>,
    stride: Shape,
    picture: Shape,
    mut fill: impl FnMut(usize, &mut [[f32; INPUTS]]),
    strip: &mut [[f32; INPUTS]],
    out: &mut Map,
) {
    let (mut tile, span) = (Tile::new(), (stride.columns + 2) * INPUTS);
    let (line, layout) = (picture.columns + 2, out.layout);
    for row in 0..layout.shape.rows {
        // The last two rows of one strip are the first of the next.
        strip.copy_within(stride.rows * line.., 0);
        for tap in if row == 0 { 1 } else { 2 }..stride.rows + 2 {
            let pixels = &mut strip[tap * line + 1..][..picture.columns];
            match row * stride.rows + tap - 1 {
                row if row < picture.rows => fill(row, pixels),
                _ => pixels.fill([0.0; INPUTS]),
            }
        }
        for places in tiles(Shape::new(1, layout.shape.columns)) {
            for (window, (_, column)) in tile.0.iter_mut().zip(places) {
                for tap in 0..stride.rows + 2 {
                    let from = strip[tap * line + column * stride.columns..].as_flattened();
                    let to = &mut window[tap * span..];
                    // A copy of fixed length is far quicker, and the next overwrites its excess.
                    match (from.first_chunk::<24>(), to.first_chunk_mut()) {
                        (Some(from), Some(to)) if span <= 24 => *to = *from,
                        _ => to[..span].copy_from_slice(&from[..span]),
                    }
                }
            }
            for vector in 0..layout.depth {
                for (sum, (_, column)) in stem.mix(simd, &tile, vector).into_iter().zip(places) {
                    out.values[layout.at((row, column)) + vector].0 = sum.max(0.0).to_array();
                }
            }
        }
    }
}

#[inline(always)]
pub fn down<S: Simd>(simd: S, layer: Layer<'_>, input: &Map, out: &mut Map) {
    let (mut tile, layout) = (Tile::new(), out.layout);
    for places in tiles(layout.shape) {
        filter(simd, layer.spatial, input, 2, &places, &mut tile);
        for vector in 0..layout.depth {
            for (sum, place) in layer.mix.mix(simd, &tile, vector).into_iter().zip(places) {
                out.values[layout.at(place) + vector].0 = sum.max(0.0).to_array();
            }
        }
    }
}

/// Writes each cell over the first of the nine that it is made from, which no later cell needs.
#[inline(always)]
pub fn in_place<S: Simd>(simd: S, layer: Layer<'_>, map: &mut Map) {
    let (mut tile, from) = (Tile::new(), map.layout);
    let to = from.moved_back(layer.mix.outputs());
    for places in tiles(from.shape) {
        filter(simd, layer.spatial, map, 1, &places, &mut tile);
        for vector in 0..to.depth {
            for (mut sum, place) in layer.mix.mix(simd, &tile, vector).into_iter().zip(places) {
                if to.depth == from.depth {
                    sum += f32x16::load_array(simd, map.values[from.at(place) + vector].0);
                }
                map.values[to.at(place) + vector].0 = sum.max(0.0).to_array();
            }
        }
    }
    map.adopt(to);
}

/// Fills `tile` with each channel's 3x3 filter around `stride` times each place.
#[inline(always)]
fn filter<S: Simd>(
    simd: S,
    spatial: &[f32],
    input: &Map,
    stride: usize,
    places: &[(usize, usize); TILE],
    tile: &mut Tile,
) {
    let Layout { origin, depth, .. } = input.layout;
    let (line, zero) = (input.layout.line(), f32x16::splat(simd, 0.0));
    let load = |values: &[f32; LANES]| f32x16::load_array(simd, *values);
    for vector in 0..depth {
        let mut weights = [zero; 9];
        for (tap, weights) in weights.iter_mut().enumerate() {
            *weights = load(&spatial.as_chunks().0[tap * depth + vector]);
        }
        for (filtered, (row, column)) in tile.0.iter_mut().zip(places) {
            let corner = origin + stride * (row * line + column * depth) + vector;
            let mut sum = zero;
            for (row, weights) in weights.as_chunks::<3>().0.iter().enumerate() {
                let taps = &input.values[corner + row * line..][..2 * depth + 1];
                sum += load(&taps[0].0) * weights[0]
                    + load(&taps[depth].0) * weights[1]
                    + load(&taps[2 * depth].0) * weights[2];
            }
            filtered.as_chunks_mut().0[vector] = sum.to_array();
        }
    }
}

/// Adds to each cell of `fine` the cell of `coarse` that it lies in.
#[inline(always)]
pub fn add_enlarged<S: Simd>(simd: S, coarse: &Map, fine: &mut Map) {
    let Layout { shape, depth, .. } = fine.layout;
    for row in 0..shape.rows {
        for column in 0..shape.columns {
            let (from, to) =
                (coarse.layout.at((row / 2, column / 2)), fine.layout.at((row, column)));
            for (to, from) in fine.values[to..][..depth].iter_mut().zip(&coarse.values[from..]) {
                to.0 =
                    (f32x16::load_array(simd, to.0) + f32x16::load_array(simd, from.0)).to_array();
            }
        }
    }
}

/// Leaves one vector for each cell at the start of the map's values.
#[inline(always)]
pub fn head<S: Simd>(simd: S, head: Dense<'_>, map: &mut Map) {
    let (mut tile, layout) = (Tile::new(), map.layout);
    for places in tiles(layout.shape) {
        for (cell, place) in tile.0.iter_mut().zip(places) {
            let vectors = &map.values[layout.at(place)..][..layout.depth];
            for (to, from) in cell.as_chunks_mut().0.iter_mut().zip(vectors) {
                *to = from.0;
            }
        }
        for (sum, (row, column)) in head.mix(simd, &tile, 0).into_iter().zip(places) {
            map.values[row * layout.shape.columns + column].0 = sum.to_array();
        }
    }
}
