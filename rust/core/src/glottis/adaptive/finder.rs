//! Proposing poses: the finder network, on the overview of a frame.

use alloc::vec;
use alloc::vec::Vec;
use core::f32::consts::FRAC_PI_2;

use fearless_simd::dispatch;

use super::constants::*;
use super::overview::{CELL, LONGEST_SIDE, Overview};
use super::peak::Peak;
use super::pose::Pose;
use super::sums::{Moments, mean, mean_of_pairs};
use crate::kernels::network::{INPUTS, LANES, Network, Workspace};
use crate::{Frame, Image, Level, Pixel, Shape};

/// The network gives sizes as logarithms of this many shrunk pixels.
const UNIT_LENGTH: f32 = 32.0;
const LOCAL_RADIUS: usize = 7;

/// A shrunk frame, and what the finder makes of it.
pub struct Finder<P> {
    overview: Overview,
    /// The shrunk frame over its mean.
    pub levels: Vec<f32>,
    inputs: [Vec<f32>; INPUTS],
    /// The mean difference between neighbouring details.
    roughness: f32,
    column_sums: Vec<u32>,
    grey: Vec<P>,
}

impl<P: Pixel> Finder<P> {
    pub fn new(overview: Overview) -> Self {
        let pixels = overview.shape.pixels();
        Self {
            overview,
            levels: vec![0.0; pixels],
            inputs: [(); INPUTS].map(|()| vec![0.0; pixels]),
            roughness: 0.0,
            column_sums: vec![0; overview.rect.shape().columns],
            grey: Vec::new(),
        }
    }

    /// Returns the frame's mean level.
    pub fn shrink(&mut self, level: Level, frame: Frame<'_, P>) -> f32 {
        let Self { overview: Overview { rect, factor, shape }, levels, column_sums, grey, .. } =
            self;
        let image = frame.grey(level, *rect, grey);
        dispatch!(level, _simd => {
            for (row, out) in levels.chunks_exact_mut(shape.columns).enumerate() {
                // A factor that is known when compiling lets the sums along a row use vectors.
                match *factor {
                    1 => sum_squares(image, row, 1, column_sums, out),
                    2 => sum_squares(image, row, 2, column_sums, out),
                    3 => sum_squares(image, row, 3, column_sums, out),
                    4 => sum_squares(image, row, 4, column_sums, out),
                    side => sum_squares(image, row, side, column_sums, out),
                }
            }
            let square = (*factor * *factor) as f32;
            let light = mean(levels, |sum| sum) / square + DARKEST;
            let gain = 1.0 / (light * square);
            levels.iter_mut().for_each(|level| *level *= gain);
            light
        })
    }

    /// Makes the network's inputs from the frame just shrunk: its level, its detail and the motion.
    pub fn prepare(&mut self, level: Level, motion: Option<&Moments>) {
        let Self { levels, inputs: [tones, details, locals], overview, roughness, .. } = self;
        dispatch!(level, simd => {
            box_mean(levels, overview.shape, details, locals);
            for (((tone, detail), local), &level) in
                tones.iter_mut().zip(&mut *details).zip(&mut *locals).zip(&*levels)
            {
                *local += DAMPING;
                (*tone, *detail) = (level / (level + 1.0), (level + DAMPING) / *local - 1.0);
            }
            *roughness = mean_of_pairs(&details[1..], details, |a, b| (a - b).abs().min(EDGE));
            let middle = mean(tones, |tone| tone);
            let gain = 1.0 / (2.0 * mean(tones, |tone| (tone - middle).abs()) + 0.02);
            tones.iter_mut().for_each(|tone| *tone = (*tone - middle) * gain);
            let gain = 1.0 / (1.5 * mean(details, f32::abs) + 0.06);
            details.iter_mut().for_each(|detail| *detail = (*detail * gain).clamp(-3.0, 3.0));
            let Some(motion) = motion else { return locals.fill(0.0) };
            for (index, locals) in locals.chunks_mut(LANES).enumerate() {
                for (local, deviation) in locals.iter_mut().zip(motion.deviations(simd, index * LANES)) {
                    *local = (2.0 * gain * deviation / *local).min(3.0);
                }
            }
        });
    }

    /// The two likeliest poses, each with its logit, for a glottis that is about upright once the
    /// frame is turned anticlockwise by so many quarters.
    pub fn propose(
        &self,
        level: Level,
        network: Network<'_>,
        turns: usize,
        workspace: &mut Workspace,
    ) -> [Option<(Pose, f32)>; 2] {
        let Overview { factor, shape: Shape { rows, columns }, .. } = self.overview;
        let [first, row_step, column_step] = match turns {
            0 => [0, columns as isize, 1],
            1 => [columns as isize - 1, -1, columns as isize],
            2 => [(rows * columns) as isize - 1, -(columns as isize), -1],
            _ => [((rows - 1) * columns) as isize, 1, -(columns as isize)],
        };
        let [tones, details, motions] = &self.inputs;
        let fill = |row: usize, out: &mut [[f32; INPUTS]]| {
            for (column, out) in out.iter_mut().enumerate() {
                let at = (first + row as isize * row_step + column as isize * column_step) as usize;
                *out = [tones[at], details[at], motions[at]];
            }
        };
        let cells = network.run(level, self.overview.turned(turns), fill, workspace);
        let best = Peak::of(cells, None);
        let second = Peak::of(cells, best.as_ref());
        [best, second].map(|peak| {
            let peak = peak?;
            let [y, x] = peak.centre.map(|at| CELL as f32 * at);
            let (height, width, factor) = (rows as f32, columns as f32, factor as f32);
            let [y, x] = [[y, x], [x, width - y], [height - y, width - x], [height - x, y]][turns];
            let pose = Pose {
                centre: self.overview.to_frame([y, x]),
                tilt: peak.tilt - turns as f32 * FRAC_PI_2,
                length: factor * UNIT_LENGTH * libm::expf(peak.log_length),
                breadth: factor * UNIT_LENGTH * libm::expf(peak.log_breadth),
            };
            Some((pose, peak.logit - ROUGHNESS_COST * (self.roughness - SMOOTH).max(0.0)))
        })
    }
}

/// Fills `out` with the sums of one row of squares.
#[inline(always)]
fn sum_squares<P: Pixel>(
    image: Image<'_, P>,
    row: usize,
    side: usize,
    sums: &mut [u32],
    out: &mut [f32],
) {
    sums.iter_mut().zip(image.row(row * side)).for_each(|(sum, pixel)| *sum = pixel.widen());
    for line in 1..side {
        sums.iter_mut()
            .zip(image.row(row * side + line))
            .for_each(|(sum, pixel)| *sum += pixel.widen());
    }
    // A side is at most 128, so that a square of 16-bit levels fits.
    for (out, sums) in out.iter_mut().zip(sums.chunks_exact(side)) {
        *out = sums.iter().sum::<u32>() as i32 as f32;
    }
}

/// The mean of the part of a square around each pixel that lies in the picture.
#[inline(always)]
fn box_mean(picture: &[f32], shape: Shape, spare: &mut [f32], out: &mut [f32]) {
    let window =
        |at: usize, side: usize| at.saturating_sub(LOCAL_RADIUS)..(at + LOCAL_RADIUS + 1).min(side);
    let shares = &mut spare[..shape.columns];
    for (column, share) in shares.iter_mut().enumerate() {
        *share = 1.0 / window(column, shape.columns).len() as f32;
    }
    for (row, out) in out.chunks_exact_mut(shape.columns).enumerate() {
        let mut sums = [0.0; LONGEST_SIDE + 2 * LOCAL_RADIUS];
        let rows = window(row, shape.rows);
        let row_share = 1.0 / rows.len() as f32;
        for line in rows {
            let line = &picture[line * shape.columns..][..shape.columns];
            sums[LOCAL_RADIUS..].iter_mut().zip(line).for_each(|(sum, level)| *sum += level);
        }
        for ((out, share), sums) in
            out.iter_mut().zip(&*shares).zip(sums.array_windows::<{ 2 * LOCAL_RADIUS + 1 }>())
        {
            *out = sums.iter().sum::<f32>() * share * row_share;
        }
    }
}
