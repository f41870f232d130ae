//! Copying a patch out of a frame, as bytes. The frame's edge is repeated beyond it.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::dispatch;

use super::axis::Axis;
use super::patch::Patch;
use super::ramp::Ramp;
use super::samples::halve;
use crate::{Frame, Image, Level, Pixel};

/// The memory that reading a patch needs.
pub struct Reader<P> {
    /// Stays empty for grey frames with contiguous rows.
    pub grey: Vec<P>,
    /// A few rows on their way through the ramp, and the two sets that bins are the means of.
    strips: [Vec<P>; 3],
}

impl<P: Pixel> Reader<P> {
    pub fn new(widest: usize) -> Self {
        Self { grey: Vec::new(), strips: [(); 3].map(|()| vec![P::default(); widest]) }
    }

    /// Fills `pixels` and `bins` with the patch's two windows.
    pub fn read(
        &mut self,
        level: Level,
        patch: &Patch,
        frame: Frame<'_, P>,
        ramp: Ramp,
        pixels: &mut [u8],
        bins: &mut [u8],
    ) {
        let lines = Lines::new(level, patch, frame, &mut self.grey);
        let [strip, upper, lower] = &mut self.strips;

        // Two of its rows stand for a bin.
        let (window, bin) = (patch.bins, patch.bin);
        let strip_rows = strip.len() / (2 * window.shape.columns);
        for (index, out) in bins.chunks_mut(strip_rows * window.shape.columns).enumerate() {
            let top = window.top + (index * strip_rows * bin) as i32;
            let [upper, lower] =
                [(&mut *upper, bin / 4), (&mut *lower, bin - 1 - bin / 4)].map(|(rows, first)| {
                    let rows = &mut rows[..2 * out.len()];
                    lines.copy(
                        level,
                        (top + first as i32, window.left),
                        bin,
                        2 * window.shape.columns,
                        rows,
                    );
                    &*rows
                });
            let means = &mut strip[..out.len()];
            dispatch!(level, _simd => halve(upper, lower, means));
            ramp.apply(level, means, out);
        }

        let window = patch.pixels;
        let strip_rows = strip.len() / window.shape.columns;
        for (index, out) in pixels.chunks_mut(strip_rows * window.shape.columns).enumerate() {
            let (top, rows) = (window.top + (index * strip_rows) as i32, &mut strip[..out.len()]);
            lines.copy(level, (top, window.left), 1, window.shape.columns, rows);
            ramp.apply(level, rows, out);
        }
    }
}

/// The part of a frame that a patch covers, as lines across the axis.
struct Lines<'a, P> {
    axis: Axis,
    image: Image<'a, P>,
    along: Range<i32>,
    across: Range<i32>,
}

impl<'a, P: Pixel> Lines<'a, P> {
    fn new(level: Level, patch: &Patch, frame: Frame<'a, P>, grey: &'a mut Vec<P>) -> Self {
        let rect = patch.extent(frame.shape());
        let range = |first: usize, stop: usize| first as i32..stop as i32;
        let (along, across) =
            patch.axis.turn((range(rect.top, rect.bottom), range(rect.left, rect.right)));
        Self { axis: patch.axis, image: frame.grey(level, rect, grey), along, across }
    }

    /// Fills `out` with lines of `columns` pixels, `step` apart, from the sheared place given.
    fn copy(
        &self,
        level: Level,
        (top, left): (i32, i32),
        step: usize,
        columns: usize,
        out: &mut [P],
    ) {
        let (axis, image, length) = (self.axis, self.image, self.across.len());
        dispatch!(level, _simd => {
            let mut along = top;
            for out in out.chunks_exact_mut(columns) {
                let line = (along.clamp(self.along.start, self.along.end - 1) - self.along.start) as usize;
                let from = left + axis.shear(along) - self.across.start;
                along += step as i32;
                if !axis.sideways && from >= 0 && from as usize + columns <= length {
                    copy_short(&image.row(line)[from as usize..], out);
                    continue;
                }
                let before = (-from).clamp(0, columns as i32) as usize;
                let until = (length as i32 - from).clamp(0, columns as i32) as usize;
                let first = from.clamp(0, length as i32 - 1) as usize;
                let pixel = |at: usize| if axis.sideways { image.row(at)[line] } else { image.row(line)[at] };
                if axis.sideways {
                    out[before..until].iter_mut().zip(first..).for_each(|(out, at)| *out = pixel(at));
                } else {
                    out[before..until].copy_from_slice(&image.row(line)[first..][..until - before]);
                }
                if before > 0 {
                    out[..before].fill(pixel(0));
                }
                if until < columns {
                    out[until..].fill(pixel(length - 1));
                }
            }
        });
    }
}

/// Copies a line in whole vectors. With no call in between, the loads of many lines overlap.
#[inline(always)]
fn copy_short<P: Pixel>(from: &[P], to: &mut [P]) {
    const CHUNK: usize = 32;
    let Some(last) = to.len().checked_sub(CHUNK) else {
        return to.copy_from_slice(&from[..to.len()]);
    };
    let mut at = 0;
    while at < last + CHUNK {
        let start = at.min(last);
        to[start..start + CHUNK].copy_from_slice(&from[start..start + CHUNK]);
        at += CHUNK;
    }
}
