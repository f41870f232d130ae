//! The pixels of a frame that a patch covers, smoothed along the glottis.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, i32x16};

use super::pose::{PATCH, Place, Pose, grain, largest};
use crate::kernels::interpolate::{Grid, PLACES};
use crate::kernels::lanes::cast;
use crate::{Frame, Level, Pixel, Rect, Shape};

pub struct Zone<P> {
    pub pose: Pose,
    pub frame: Shape,
    rect: Rect,
    /// The rows and columns around `rect` that smoothing uses up. Beyond the frame, its edge repeats.
    margin: usize,
    levels: Vec<f32>,
    spare: Vec<f32>,
    /// Stays empty for grey frames with contiguous rows.
    grey: Vec<P>,
}

impl<P: Pixel> Zone<P> {
    pub fn new(frame: Shape) -> Self {
        let margins = 2 * margin(grain(largest(frame)));
        let room = (frame.rows + margins) * (frame.columns + margins) + PLACES;
        Self {
            pose: Pose::default(),
            frame,
            rect: Rect::default(),
            margin: 0,
            levels: Vec::with_capacity(room),
            spare: Vec::with_capacity(room),
            grey: Vec::new(),
        }
    }

    /// Reads what `pose` covers.
    pub fn read(&mut self, level: Level, frame: Frame<'_, P>, pose: Pose) {
        let shape = frame.shape();
        let rect = pose.to_frame().bounds([0.0; 2], [PATCH as f32; 2], shape);
        let margin = margin(pose.grain());
        (self.pose, self.rect, self.margin) = (pose, rect, margin);
        let (stride, rows) = (self.stride(), rect.shape().rows + 2 * margin);
        for levels in [&mut self.levels, &mut self.spare] {
            levels.resize(rows * stride + PLACES, 0.0);
        }
        let source = Rect {
            top: rect.top.saturating_sub(margin),
            left: rect.left.saturating_sub(margin),
            bottom: (rect.bottom + margin).min(shape.rows),
            right: (rect.right + margin).min(shape.columns),
        };
        frame.warm(source);
        let image = frame.grey(level, source, &mut self.grey);
        let before = margin - (rect.left - source.left);
        dispatch!(level, simd => {
            for row in 0..rows {
                let line = (rect.top + row).saturating_sub(margin).min(source.bottom - 1);
                let line = image.row(line - source.top);
                let (left, rest) = self.levels[row * stride..][..stride].split_at_mut(before);
                let (middle, right) = rest.split_at_mut(line.len());
                widen(simd, line, middle);
                left.fill(line[0].widen() as f32);
                right.fill(line[line.len() - 1].widen() as f32);
            }
        });
        self.smooth(level);
    }

    /// Weights of 1, 2 and 1 on the pixels a grain apart along the glottis.
    fn smooth(&mut self, level: Level) {
        let [down, across] = self.pose.direction();
        let distance = (down * self.stride() as isize + across) as usize * self.pose.grain();
        let Self { levels, spare, .. } = self;
        dispatch!(level, _simd => {
            let taps = levels.iter().zip(&levels[distance..]).zip(&levels[2 * distance..]);
            for (out, ((before, own), after)) in spare[distance..].iter_mut().zip(taps) {
                *out = 0.5 * own + 0.25 * (before + after);
            }
        });
        core::mem::swap(levels, spare);
    }

    /// Fills `out` with rows of `COLUMNS` levels: from the patch's place `first`, `row_step` apart.
    pub fn sample<const COLUMNS: usize>(
        &self,
        level: Level,
        first: Place,
        row_step: f32,
        out: &mut [f32],
    ) {
        let (to_frame, Shape { rows, columns }) = (self.pose.to_frame(), self.rect.shape());
        let corner = [self.rect.top, self.rect.left].map(|at| at as f32 + 0.5 - self.margin as f32);
        let grid = Grid {
            values: &self.levels,
            stride: self.stride(),
            first: [self.margin as f32; 2],
            last: [rows, columns].map(|side| (self.margin + side - 1) as f32),
        };
        dispatch!(level, simd => {
            for (row, out) in out.as_chunks_mut::<COLUMNS>().0.iter_mut().enumerate() {
                let start = to_frame.at([first[0] + row as f32 * row_step, first[1]]);
                let start = [start[0] - corner[0], start[1] - corner[1]];
                for (index, out) in out.as_chunks_mut::<PLACES>().0.iter_mut().enumerate() {
                    *out = grid.along(simd, start, to_frame.across, index * PLACES).to_array();
                }
            }
        });
    }

    /// Sixteen levels from a pixel of the frame on. Those beyond the zone mean nothing.
    #[inline(always)]
    pub fn levels(&self, row: usize, column: usize) -> &[f32] {
        let (row, column) =
            (row + self.margin - self.rect.top, column + self.margin - self.rect.left);
        &self.levels[row * self.stride() + column..][..PLACES]
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.rect.shape().columns + 2 * self.margin
    }
}

/// Interpolation reads one pixel further than smoothing does.
fn margin(grain: usize) -> usize {
    grain + 1
}

/// Converts in whole vectors, of which the last overlaps the one before.
#[inline(always)]
fn widen<S: Simd, P: Pixel>(simd: S, pixels: &[P], out: &mut [f32]) {
    let Some(last) = pixels.len().checked_sub(PLACES) else {
        return out.iter_mut().zip(pixels).for_each(|(out, pixel)| *out = pixel.widen() as f32);
    };
    let mut at = 0;
    while at < last + PLACES {
        let start = at.min(last);
        let levels = cast(pixels[start..].as_chunks().0[0], |level| level as i32);
        let levels: f32x16<S> = i32x16::load_array(simd, levels).to_float();
        levels.store_slice(&mut out[start..start + PLACES]);
        at += PLACES;
    }
}
