//! The part of a frame around the glottis, sheared so that the glottis runs straight down it.

use core::ops::Range;

use super::axis::{Axis, Zone};
use super::constants::*;
use super::numbers::whole;
use crate::kernels::morphology::{Filter, Radius};
use crate::{Rect, Shape};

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

/// A rectangle of sheared pixels, or of bins, around a zone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    /// The sheared place of its first pixel.
    pub top: i32,
    pub left: i32,
    pub shape: Shape,
    /// The rows and columns that filters use up on each side of the zone.
    pub margin: Radius,
}

impl Window {
    /// Around `zone`, in elements of `unit` pixels.
    fn new(zone: Zone, unit: Shape, margin: Radius) -> Self {
        let Shape { rows, columns } = zone.shape();
        Self {
            top: zone.top - (margin.rows * unit.rows) as i32,
            left: zone.left - (margin.columns * unit.columns) as i32,
            shape: Shape::new(
                rows / unit.rows + 2 * margin.rows,
                columns / unit.columns + 2 * margin.columns,
            ),
            margin,
        }
    }
}

/// The most that a patch may hold.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The pixels of a window.
    pub pixels: usize,
    /// The pixels of a line across the axis.
    pub line: usize,
}

impl Room {
    pub fn for_frames(frame: Shape) -> Self {
        let pixels = frame.pixels() + frame.pixels() / 4 + 1024;
        Self { pixels, line: (pixels / 16).min(4096).max(frame.rows.max(frame.columns)) }
    }
}

/// Where a patch lies and how it is filtered.
///
/// The tissue varies slowly, so it is estimated on bins of `bin` rows by 2 columns, which need wide
/// margins. Only the zone itself is read pixel by pixel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patch {
    pub axis: Axis,
    pub size: Size,
    /// Where the glottis may be, in whole bins.
    zone: Zone,
    /// The box that no mask leaves, turned by the axis.
    bounds: Rect,
    /// How far the patch has been moved from where it was laid, in rows and columns.
    shift: (i32, i32),
    pub pixels: Window,
    pub bins: Window,
    pub bin: usize,
    /// Radii across, in bins: of a highlight, of the closing that fills the glottis, and of the
    /// search for the darkest level.
    pub speck: usize,
    pub gap: usize,
    pub near: usize,
    /// The finest step of the local mean, in bins.
    pub spread: usize,
    /// The step at which noise is measured and smoothed, in pixels.
    pub grain: usize,
}

impl Patch {
    /// The patch around `zone`, narrowed if there is no room for it. `gap` is in pixels.
    pub fn new(
        axis: Axis,
        zone: Zone,
        size: Size,
        gap: f64,
        bounds: Rect,
        room: Room,
    ) -> Option<Self> {
        let (top, left) = axis.turn((bounds.top, bounds.left));
        let (bottom, right) = axis.turn((bounds.bottom, bounds.right));
        let of_length = |share: f64| whole(share * size.length).max(1);
        let bin = whole(size.length / axis.stretch() / BINS).max(2);
        let mut patch = Self {
            axis,
            size,
            zone: Zone {
                top: (zone.top.max(top as i32) as usize / bin * bin) as i32,
                bottom: (zone.bottom.clamp(0, bottom as i32) as usize).next_multiple_of(bin) as i32,
                left: zone.left & !1,
                right: (zone.right + 1) & !1,
            },
            bounds: Rect { top, left, bottom, right },
            bin,
            speck: whole(SPECK / 2.0 * size.length),
            gap: whole(gap / 2.0).max(1),
            near: of_length(NEAR / 2.0),
            spread: of_length(SPREAD / 2.0),
            grain: of_length(GRAIN),
            ..Self::default()
        };
        while patch.zone.top < patch.zone.bottom && patch.zone.left < patch.zone.right {
            let reach = (2 * (patch.gap + patch.speck)).max(patch.near).max(5 * patch.spread);
            // Along the axis: a blur, the opening and the closing.
            let margin = Radius::new(1 + 2 + 2 * TISSUE_BINS, reach);
            patch.bins = Window::new(patch.zone, Shape::new(bin, 2), margin);
            let margin = Radius::new(4 * patch.grain, 3 * patch.grain);
            patch.pixels = Window::new(patch.zone, Shape::new(1, 1), margin);
            // The threshold has two columns for each bin.
            let largest = (2 * patch.bins.shape.pixels()).max(patch.pixels.shape.pixels());
            if largest <= room.pixels && 2 * patch.bins.shape.columns <= room.line {
                return Some(patch);
            }
            let trim = 2 + 2 * (patch.zone().columns / 64) as i32;
            patch.gap -= patch.gap / 8;
            patch.zone.left += trim;
            patch.zone.right -= trim;
        }
        None
    }

    /// The patch on a larynx that has moved by `shift` rows and columns.
    pub fn moved(mut self, shift: (i32, i32)) -> Self {
        let (along, across) = self.axis.turn(shift);
        let across = across - self.axis.shear(along);
        let Self { zone, pixels, bins, .. } = &mut self;
        for edge in [&mut zone.top, &mut zone.bottom, &mut pixels.top, &mut bins.top] {
            *edge += along;
        }
        for edge in [&mut zone.left, &mut zone.right, &mut pixels.left, &mut bins.left] {
            *edge += across;
        }
        Self { shift, ..self }
    }

    /// Where a pixel of the zone was in the frame before the patch was moved.
    #[inline(always)]
    pub fn as_laid(&self, row: usize, column: usize) -> (usize, usize) {
        let (row, column) = self.in_frame(row, column);
        let back = |at: usize, shift: i32| (at as i32 - shift).max(0) as usize;
        (back(row, self.shift.0), back(column, self.shift.1))
    }

    /// The zone's size.
    pub fn zone(&self) -> Shape {
        self.zone.shape()
    }

    /// The part of a frame that reading the patch touches.
    pub fn extent(&self, frame: Shape) -> Rect {
        let (axis, Window { top, left, shape, .. }) = (self.axis, self.bins);
        let limits = axis.turn((frame.rows, frame.columns));
        let within = |at: i32, limit: usize| at.clamp(0, limit as i32 - 1) as usize;
        let bottom = top + (shape.rows * self.bin) as i32 - 1;
        let right = left + 2 * shape.columns as i32 - 1;
        let (upper, lower) = (axis.shear(top), axis.shear(bottom));
        let (top, left) =
            axis.turn((within(top, limits.0), within(left + upper.min(lower), limits.1)));
        let (bottom, right) =
            axis.turn((within(bottom, limits.0), within(right + upper.max(lower), limits.1)));
        Rect { top, left, bottom: bottom + 1, right: right + 1 }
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
}
