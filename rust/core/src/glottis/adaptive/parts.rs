//! From the pixels below the threshold to the glottis: the strongest dark part, and those in line
//! with it.

use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::grid::Grid;
use super::numbers::whole;
use super::patch::{Patch, Room};
use super::ramp::{CONTRAST, of_contrast};
use super::reflectance::Reflectance;
use crate::kernels::components::{Components, Connectivity};
use crate::kernels::runs::{push_below_each, push_nonzero};
use crate::{Level, Pixel, Run, Shape};

/// A connected dark part of the zone.
#[derive(Clone, Copy)]
struct Part {
    /// How far its pixels lie below the threshold, weighted by how often the glottis is there.
    evidence: f32,
    /// Its pixels, and twice the sum of their columns.
    pixels: f32,
    columns: f32,
    rows: [u16; 2],
    span: [u16; 2],
    kept: bool,
}

impl Part {
    fn centre(&self) -> f32 {
        self.columns / self.pixels / 2.0
    }

    fn middle(&self) -> f32 {
        f32::from(self.rows[0] + self.rows[1]) / 2.0
    }

    /// The evidence, less for a part that lies across the axis, as creases and shadows do.
    fn strength(&self) -> f32 {
        let (length, width) = (self.rows[1] - self.rows[0] + 1, self.span[1] - self.span[0]);
        self.evidence * (f32::from(length) / f32::from(width) / SLENDER as f32).min(1.0)
    }
}

pub struct Parts {
    /// In the zone's coordinates.
    pub runs: Vec<Run>,
    most_runs: usize,
    components: Components,
    parts: Vec<Part>,
}

impl Parts {
    pub fn new(room: Room) -> Self {
        let most_runs = room.pixels / 16;
        Self {
            // The limit is checked after each row, which has at most this many more.
            runs: Vec::with_capacity(most_runs + room.line.div_ceil(2)),
            most_runs,
            components: Components::with_capacity(most_runs),
            parts: Vec::with_capacity(most_runs),
        }
    }

    /// Leaves the glottis in `runs`. Returns the strongest part's evidence over the least that
    /// counts as open, or nothing if the zone is a mess of specks.
    pub fn find<P: Pixel>(
        &mut self,
        level: Level,
        patch: &Patch,
        reflectance: &Reflectance<P>,
        (grid, weights): (Grid, &[u8]),
        sensitivity: f64,
    ) -> Option<f32> {
        self.threshold(level, patch, reflectance)?;
        let (labels, _) = self.components.label(&self.runs, Connectivity::Eight);
        let (from, span) = (of_contrast(EVIDENCE_FROM), of_contrast(EVIDENCE_SPAN));
        self.parts.clear();
        for (run, &label) in self.runs.iter().zip(labels) {
            if label as usize == self.parts.len() {
                let (rows, span) = ([run.row; 2], [run.start, run.stop]);
                self.parts.push(Part {
                    evidence: 0.0,
                    pixels: 0.0,
                    columns: 0.0,
                    rows,
                    span,
                    kept: false,
                });
            }
            let [row, start, stop] = [run.row, run.start, run.stop].map(usize::from);
            let part = &mut self.parts[label as usize];
            let weight = weights[grid.index(patch.as_laid(row, (start + stop) / 2))];
            if weight > 0 {
                let smooth = &reflectance.pixels(patch, row)[start..stop];
                let threshold = &reflectance
                    .threshold(patch, (u32::from(run.row) / patch.bin as u32) as usize)
                    [start..stop];
                let depths =
                    threshold.iter().zip(smooth).map(|(threshold, pixel)| threshold - pixel);
                let depth: u32 =
                    depths.map(|depth| u32::from(depth.saturating_sub(from).min(span))).sum();
                part.evidence += depth as f32 * f32::from(weight);
            }
            part.pixels += run.pixels() as f32;
            part.columns += run.pixels() as f32 * (start + stop) as f32;
            part.rows[1] = run.row;
            part.span = [part.span[0].min(run.start), part.span[1].max(run.stop)];
        }

        // A longer glottis gathers more evidence, and so do the shadows around it.
        let relative_length = patch.size.length / USUAL_LENGTH;
        let unit = 255.0 * CONTRAST * relative_length * libm::sqrt(relative_length) / sensitivity;
        let stronger =
            |best: Part, part: Part| if part.strength() > best.strength() { part } else { best };
        let Some(main) = self.parts.iter().copied().reduce(stronger) else { return Some(0.0) };
        let clarity = main.strength() / (MAIN_EVIDENCE * unit) as f32;
        let reach = (IN_LINE * patch.size.width + 2.0) as f32;
        for part in &mut self.parts {
            let aside = (part.centre() - main.centre()).abs();
            let in_line = aside < reach + FAN as f32 * (part.middle() - main.middle()).abs();
            part.kept = clarity > 1.0 && in_line && part.strength() > (PART_EVIDENCE * unit) as f32;
        }

        let hole = whole(HOLE * patch.size.width + 2.0) as u16;
        let mut kept = 0usize;
        for (index, &label) in labels.iter().enumerate() {
            let run = self.runs[index];
            if self.parts[label as usize].kept {
                // Across its axis the glottis is one stretch: what parts it is noise or a highlight.
                match kept.checked_sub(1).map(|last| &mut self.runs[last]) {
                    Some(last) if last.row == run.row && run.start - last.stop <= hole => {
                        last.stop = run.stop
                    }
                    _ => (self.runs[kept], kept) = (run, kept + 1),
                }
            }
        }
        self.runs.truncate(kept);
        Some(clarity)
    }

    fn threshold<P: Pixel>(
        &mut self,
        level: Level,
        patch: &Patch,
        reflectance: &Reflectance<P>,
    ) -> Option<()> {
        self.runs.clear();
        let most_runs = self.most_runs.min(patch.zone().pixels() / 10 + patch.zone().rows);
        dispatch!(level, simd => {
            for bin in 0..patch.zone().rows / patch.bin {
                let threshold = reflectance.threshold(patch, bin);
                for row in bin * patch.bin..(bin + 1) * patch.bin {
                    let columns = patch.columns(row);
                    let (first, pixels) = (columns.start, &reflectance.pixels(patch, row)[columns]);
                    push_below_each(simd, pixels, &threshold[first..], row, first, &mut self.runs);
                    if self.runs.len() > most_runs {
                        return None;
                    }
                }
            }
            Some(())
        })
    }

    /// Appends the glottis to `mask`, in the frame's coordinates.
    pub fn write<P: Pixel>(
        &self,
        level: Level,
        patch: &Patch,
        reflectance: &mut Reflectance<P>,
        mask: &mut Vec<Run>,
    ) {
        // Each run's place along the axis, and where it starts and stops across it.
        let spans = self.runs.iter().map(|run| {
            let (along, across) = patch.axis.turn(patch.in_frame(run.row.into(), run.start.into()));
            Run {
                row: along as u16,
                start: across as u16,
                stop: across as u16 + (run.stop - run.start),
            }
        });
        if !patch.axis.sideways {
            return mask.extend(spans);
        }
        let Some(first) = spans.clone().next() else { return };
        let whole = spans.clone().fold(first, |all, span| Run {
            row: span.row,
            start: all.start.min(span.start),
            stop: all.stop.max(span.stop),
        });
        let shape = Shape::new(whole.pixels() as usize, usize::from(whole.row - first.row) + 1);
        let canvas = reflectance.canvas(shape);
        canvas.fill(0);
        for span in spans {
            for row in span.start - whole.start..span.stop - whole.start {
                canvas[usize::from(row) * shape.columns + usize::from(span.row - first.row)] = 1;
            }
        }
        dispatch!(level, simd => {
            for (row, bytes) in (usize::from(whole.start)..).zip(canvas.chunks_exact(shape.columns)) {
                push_nonzero(simd, bytes, row, first.row.into(), mask);
            }
        });
    }
}
