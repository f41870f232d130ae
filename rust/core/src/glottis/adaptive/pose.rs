//! Where a glottis lies in a frame, and the upright patch that goes with it.
//!
//! Places are (row, column). Pixel `i` covers `i..i + 1`, in a frame and in a patch alike.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use super::constants::*;
use crate::{Rect, Shape};

/// The rows and the columns of a patch.
pub const PATCH: usize = 64;
const MIDDLE: f32 = PATCH as f32 / 2.0;

pub type Place = [f32; 2];

/// The part of a glottis that is in view, in the frame's pixels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pose {
    pub centre: Place,
    /// The angle from straight down to the anterior end, in radians, towards the right.
    pub tilt: f32,
    pub length: f32,
    /// What a patch spans across the glottis. It grows with the opening in a breath.
    pub breadth: f32,
}

/// A map from one kind of place to another.
#[derive(Clone, Copy, Debug)]
pub struct Affine {
    pub origin: Place,
    /// Where one row further leads, and one column.
    pub down: Place,
    pub across: Place,
}

impl Affine {
    #[inline(always)]
    pub fn at(&self, [row, column]: Place) -> Place {
        [0, 1].map(|axis| self.origin[axis] + row * self.down[axis] + column * self.across[axis])
    }

    pub fn inverse(&self) -> Self {
        let Self { origin, down, across } = *self;
        let determinant = down[0] * across[1] - down[1] * across[0];
        let linear = Self {
            origin: [0.0; 2],
            down: [across[1] / determinant, -down[1] / determinant],
            across: [-across[0] / determinant, down[0] / determinant],
        };
        Self { origin: linear.at([-origin[0], -origin[1]]), ..linear }
    }

    /// The pixels of `frame` that interpolating anywhere from `first` to `last` can touch.
    pub fn bounds(&self, first: Place, last: Place, frame: Shape) -> Rect {
        let corners = [first, [first[0], last[1]], [last[0], first[1]], last].map(|at| self.at(at));
        let [(top, bottom), (left, right)] =
            [(0, frame.rows), (1, frame.columns)].map(|(axis, side)| {
                let places = corners.map(|corner| corner[axis]);
                let least = places.into_iter().fold(f32::MAX, f32::min) - 1.0;
                let most = places.into_iter().fold(f32::MIN, f32::max) + 2.0;
                ((least as usize).min(side - 1), (most as usize).clamp(1, side))
            });
        Rect { top, left, bottom, right }
    }
}

impl Pose {
    /// Along the longer side of `rect`, with a little room at each end.
    pub fn filling(rect: Rect) -> Self {
        let Shape { rows, columns } = rect.shape();
        let length = 0.8 * rows.max(columns) as f32;
        Self {
            centre: [rect.top + rect.bottom, rect.left + rect.right].map(|sum| sum as f32 / 2.0),
            tilt: if rows >= columns { 0.0 } else { FRAC_PI_2 },
            length,
            breadth: (BREADTH_PER_LENGTH * length).max(rows.min(columns) as f32),
        }
    }

    /// From the patch to the frame.
    pub fn to_frame(self) -> Affine {
        let (sine, cosine) = libm::sincosf(self.tilt);
        let [row, column] =
            [PATCH_LENGTHS * self.length, self.breadth].map(|span| span / PATCH as f32);
        let linear = Affine {
            origin: self.centre,
            down: [row * cosine, row * sine],
            across: [-column * sine, column * cosine],
        };
        Affine { origin: linear.at([-MIDDLE; 2]), ..linear }
    }

    /// Whether a glottis in such a frame could have this pose.
    pub fn fits(self, frame: Shape) -> bool {
        let sizes = SHORTEST..=largest(frame);
        (self.centre[0] + self.centre[1] + self.tilt).is_finite()
            && sizes.contains(&self.length)
            && sizes.contains(&self.breadth)
    }

    /// The pixels between the taps of a smoothing.
    pub fn grain(self) -> usize {
        grain(self.length)
    }

    /// The step to the neighbouring pixel that lies most nearly along the glottis.
    pub fn direction(self) -> [isize; 2] {
        const STEPS: [[isize; 2]; 4] = [[1, 0], [1, 1], [0, 1], [1, -1]];
        let eighths = libm::roundf(self.tilt / FRAC_PI_4) as i32;
        STEPS[(eighths & 3) as usize]
    }

    /// Whether the midline comes into `rect`, or the patch covers its middle.
    pub fn touches(self, rect: Rect) -> bool {
        let [top, left, bottom, right] =
            [rect.top, rect.left, rect.bottom, rect.right].map(|at| at as f32);
        let to_frame = self.to_frame();
        let in_rect = |along: f32| {
            let [row, column] =
                to_frame.at([MIDDLE + along * PATCH as f32 / PATCH_LENGTHS, MIDDLE]);
            (top..bottom).contains(&row) && (left..right).contains(&column)
        };
        [-0.5, 0.0, 0.5].into_iter().any(in_rect)
            || self.covers([(top + bottom) / 2.0, (left + right) / 2.0])
    }

    /// Whether a place of the frame lies in the patch.
    pub fn covers(self, place: Place) -> bool {
        self.to_frame().inverse().at(place).iter().all(|at| (at - MIDDLE).abs() < MIDDLE)
    }

    /// Moved by so many rows and columns of its patch.
    pub fn shifted(self, shift: Place) -> Self {
        Self { centre: self.to_frame().at(shift.map(|pixels| MIDDLE + pixels)), ..self }
    }
}

/// The most that a pose's length or breadth may be.
pub fn largest(frame: Shape) -> f32 {
    2.0 * frame.rows.max(frame.columns) as f32
}

pub fn grain(length: f32) -> usize {
    (libm::roundf(length / GRAIN_LENGTH) as usize).max(1)
}
