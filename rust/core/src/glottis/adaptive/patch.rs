//! The part of a frame around the glottis, sheared so that the glottis runs straight down it.
//!
//! Shearing moves whole pixels, so nothing is interpolated and a mask maps back exactly. A glottis
//! that lies nearer to horizontal than to upright is transposed first.

use alloc::vec::Vec;
use core::ops::Range;

use super::constants::*;
use super::numbers::{Spread, whole};
use super::ramp::Ramp;
use crate::kernels::morphology::Filter;
use crate::{Frame, Level, Pixel, Rect, Shape};

/// The direction of the glottis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axis {
    pub sideways: bool,
    /// The step across for each step along, in 256ths.
    slope: i32,
}

impl Axis {
    /// The direction in which points spread most. With a `bias`, round shapes count as upright.
    pub fn of(spread: Spread, bias: f64) -> Self {
        let upright = spread.rows - spread.columns + bias * (spread.rows + spread.columns);
        let slant = 2.0 * spread.both;
        let run = upright.abs() + libm::sqrt(upright * upright + slant * slant);
        let slope = if run > 0.0 { libm::floor(256.0 * slant / run + 0.5) } else { 0.0 };
        Self { sideways: upright < 0.0, slope: slope as i32 }
    }

    /// The axis's length for each step along it.
    pub fn stretch(self) -> f64 {
        libm::sqrt(f64::from(65_536 + self.slope * self.slope)) / 256.0
    }

    /// Turns (row, column) into (along, across) before the shear, and back.
    #[inline(always)]
    pub fn turn<T>(self, (first, second): (T, T)) -> (T, T) {
        if self.sideways { (second, first) } else { (first, second) }
    }

    #[inline(always)]
    fn shear(self, along: i32) -> i32 {
        (self.slope * along + 128) >> 8
    }

    /// The smallest zone that holds the pixels, which are (row, column).
    pub fn zone_of(self, pixels: impl Iterator<Item = (usize, usize)>) -> Zone {
        let mut zone = Zone { top: i32::MAX, bottom: 0, left: i32::MAX, right: i32::MIN };
        for (row, column) in pixels {
            let (along, across) = self.turn((row as i32, column as i32));
            let across = across - self.shear(along);
            zone.top = zone.top.min(along);
            zone.bottom = zone.bottom.max(along + 1);
            zone.left = zone.left.min(across);
            zone.right = zone.right.max(across + 1);
        }
        zone
    }
}

/// A box in sheared coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zone {
    pub top: i32,
    pub bottom: i32,
    pub left: i32,
    pub right: i32,
}

impl Zone {
    pub fn grown(self, along: usize, across: usize) -> Self {
        let (along, across) = (along as i32, across as i32);
        Self {
            top: self.top - along,
            bottom: self.bottom + along,
            left: self.left - across,
            right: self.right + across,
        }
    }
}

/// The measures of a glottis from which every filter's size follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// The length when most open, in pixels.
    pub length: f64,
    /// The width when most open, in pixels.
    pub width: f64,
    /// The noise as a share of the contrast.
    pub noise: f64,
}

/// The bins that the opening and the closing read above and below a zone.
const MARGIN_BINS: usize = 2 + 2 * TISSUE_BINS;

/// The rows of the smallest patch: one bin of 2 rows, and its margins.
pub const FEWEST_ROWS: usize = 2 * (1 + 2 * (MARGIN_BINS + 2));

/// Where a patch lies and how it is filtered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patch {
    pub axis: Axis,
    pub size: Size,
    /// Where the glottis may be. Its rows are whole bins.
    zone: Zone,
    /// The box that no mask leaves, turned by the axis.
    bounds: Rect,
    /// The rows that are averaged into one for estimating the tissue.
    pub bin: usize,
    /// The radius across of a highlight.
    pub speck: usize,
    /// The radius across of the closing that fills the glottis.
    pub gap: usize,
    /// The radius across in which the darkest pixel is looked for.
    pub near: usize,
    /// The finest step of the local mean.
    pub spread: usize,
    /// The step at which noise is measured and smoothed.
    pub grain: usize,
    /// The patch's size, and the place of the zone's first pixel in it.
    pub shape: Shape,
    pub origin: (usize, usize),
}

impl Patch {
    /// The patch around `zone`, cut down if need be to `capacity` pixels.
    pub fn new(
        axis: Axis,
        zone: Zone,
        size: Size,
        gap: f64,
        bounds: Rect,
        capacity: usize,
    ) -> Option<Self> {
        let (top, left) = axis.turn((bounds.top, bounds.left));
        let (bottom, right) = axis.turn((bounds.bottom, bounds.right));
        let of_length = |share: f64| whole(share * size.length).max(1);
        let bin = whole(size.length / axis.stretch() / BINS).max(2);
        let first = zone.top.max(top as i32) as usize / bin * bin;
        let stop = (zone.bottom.clamp(0, bottom as i32) as usize).next_multiple_of(bin);
        let mut patch = Self {
            axis,
            size,
            zone: Zone { top: first as i32, bottom: stop as i32, ..zone },
            bounds: Rect { top, left, bottom, right },
            bin,
            speck: of_length(SPECK),
            gap: whole(gap).max(1),
            near: of_length(NEAR),
            spread: of_length(SPREAD),
            grain: of_length(GRAIN),
            ..Self::default()
        };
        while first < stop && patch.zone.left < patch.zone.right {
            let reach = (2 * (patch.gap + patch.speck)).max(patch.near).max(11 * patch.spread);
            // Smoothing reads up to 4 grains along and 3 across.
            patch.origin =
                (bin * (MARGIN_BINS + (4 * patch.grain).div_ceil(bin)), reach + 3 * patch.grain);
            let columns = (patch.zone.right - patch.zone.left) as usize;
            patch.shape =
                Shape::new(stop - first + 2 * patch.origin.0, columns + 2 * patch.origin.1);
            if patch.shape.pixels() <= capacity {
                return Some(patch);
            }
            patch.gap -= patch.gap / 8;
            patch.zone.left += 1 + columns as i32 / 32;
            patch.zone.right -= 1 + columns as i32 / 32;
        }
        None
    }

    /// The zone's size.
    pub fn zone(&self) -> Shape {
        Shape::new(
            (self.zone.bottom - self.zone.top) as usize,
            (self.zone.right - self.zone.left) as usize,
        )
    }

    /// The smoothing that the noise calls for: along the axis first, where it blurs no edge.
    pub fn smoothing(&self) -> impl Iterator<Item = Filter> {
        let (down, across) = (Filter::BlurDown(self.grain), Filter::BlurAcross(self.grain));
        let ladder = [
            (-1.0, down),
            (SOME_NOISE, down),
            (MUCH_NOISE, across),
            (MUCH_NOISE, Filter::BlurDown(2 * self.grain)),
            (HEAVY_NOISE, across),
            (HEAVY_NOISE, across),
        ];
        let noise = self.size.noise;
        ladder.into_iter().filter(move |&(least, _)| noise > least).map(|(_, filter)| filter)
    }

    /// The columns of a row of the zone that lie in bounds.
    #[inline(always)]
    pub fn columns(&self, row: usize) -> Range<usize> {
        let along = self.zone.top + row as i32;
        if !(self.bounds.top..self.bounds.bottom).contains(&(along as usize)) {
            return 0..0;
        }
        let first = self.zone.left + self.axis.shear(along);
        let column = |across: usize| {
            (across as i32 - first).clamp(0, self.zone.right - self.zone.left) as usize
        };
        column(self.bounds.left)..column(self.bounds.right)
    }

    /// The (row, column) in the frame of a pixel of the zone that lies in bounds.
    #[inline(always)]
    pub fn in_frame(&self, row: usize, column: usize) -> (usize, usize) {
        let along = self.zone.top + row as i32;
        let across = self.zone.left + self.axis.shear(along) + column as i32;
        self.axis.turn((along as usize, across as usize))
    }

    /// Copies the patch out of `frame` through `ramp`. The frame's edge is repeated beyond it.
    pub fn read<P: Pixel>(
        &self,
        level: Level,
        frame: Frame<'_, P>,
        ramp: Ramp,
        buffers: &mut Buffers<P>,
        out: &mut [u8],
    ) {
        let Shape { rows, columns } = self.shape;
        let limits = self.axis.turn((frame.shape().rows, frame.shape().columns));
        let inside = |at: i32, limit: usize| at.clamp(0, limit as i32 - 1) as usize;
        let top = self.zone.top - self.origin.0 as i32;
        let start =
            |row: usize| self.zone.left - self.origin.1 as i32 + self.axis.shear(top + row as i32);

        let (first, last) = (start(0).min(start(rows - 1)), start(0).max(start(rows - 1)));
        let along = inside(top, limits.0)..inside(top + rows as i32 - 1, limits.0) + 1;
        let across = inside(first, limits.1)..inside(last + columns as i32 - 1, limits.1) + 1;
        let (frame_rows, frame_columns) = self.axis.turn((along.clone(), across.clone()));
        let rect = Rect {
            top: frame_rows.start,
            left: frame_columns.start,
            bottom: frame_rows.end,
            right: frame_columns.end,
        };
        let image = frame.grey(level, rect, &mut buffers.grey);

        let strip_rows = buffers.strip.len() / columns;
        for (strip, out) in out.chunks_mut(strip_rows * columns).enumerate() {
            let pixels = &mut buffers.strip[..out.len()];
            for (row, pixels) in (strip * strip_rows..).zip(pixels.chunks_exact_mut(columns)) {
                let line = inside(top + row as i32, limits.0) - along.start;
                let from = start(row) - across.start as i32;
                let before = (-from).clamp(0, columns as i32) as usize;
                let until = (across.len() as i32 - from).clamp(0, columns as i32) as usize;
                let source = inside(from, across.len());
                let ends = if self.axis.sideways {
                    for (at, pixel) in (source..).zip(&mut pixels[before..until]) {
                        *pixel = image.row(at)[line];
                    }
                    (image.row(0)[line], image.row(across.len() - 1)[line])
                } else {
                    let line = image.row(line);
                    pixels[before..until].copy_from_slice(&line[source..][..until - before]);
                    (line[0], line[across.len() - 1])
                };
                if until - before < columns {
                    pixels[..before].fill(ends.0);
                    pixels[until..].fill(ends.1);
                }
            }
            ramp.apply(level, pixels, out);
        }
    }
}

/// The memory that reading a patch needs.
pub struct Buffers<P> {
    /// Stays empty for grey frames with contiguous rows.
    pub grey: Vec<P>,
    /// A few rows on their way through the ramp.
    strip: Vec<P>,
}

impl<P: Pixel> Buffers<P> {
    pub fn new(capacity: usize) -> Self {
        Self { grey: Vec::new(), strip: alloc::vec![P::default(); capacity / FEWEST_ROWS] }
    }
}
