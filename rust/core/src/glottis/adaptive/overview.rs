//! The part of a frame that is searched, shrunk to at most 128 pixels a side.

use super::constants::*;
use super::pose::{Place, Pose};
use super::sums::Moments;
use crate::{Rect, Shape};

pub const LONGEST_SIDE: usize = 128;
/// The pixels along a side of one of the finder's cells.
pub const CELL: usize = 8;

/// The part of a frame that the finder sees, and how far it is shrunk.
#[derive(Clone, Copy, Debug)]
pub struct Overview {
    pub rect: Rect,
    pub factor: usize,
    pub shape: Shape,
}

impl Overview {
    /// Of `bounds` and what lies around it, since the folds tell more than the opening alone.
    pub fn new(bounds: Rect, frame: Shape) -> Self {
        let margin = bounds.shape().rows.max(bounds.shape().columns) / 2;
        let (top, left) = (bounds.top.saturating_sub(margin), bounds.left.saturating_sub(margin));
        let rows = (bounds.bottom + margin).min(frame.rows) - top;
        let columns = (bounds.right + margin).min(frame.columns) - left;
        let factor = rows.max(columns).div_ceil(LONGEST_SIDE);
        let shape = Shape::new(rows / factor, columns / factor);
        let (bottom, right) = (top + shape.rows * factor, left + shape.columns * factor);
        Self { rect: Rect { top, left, bottom, right }, factor, shape }
    }

    /// Whether there is room for one of the network's cells.
    pub fn is_large_enough(&self) -> bool {
        self.shape.rows.min(self.shape.columns) >= CELL
    }

    /// The shape after so many quarter turns.
    pub fn turned(&self, turns: usize) -> Shape {
        let Shape { rows, columns } = self.shape;
        if turns.is_multiple_of(2) { self.shape } else { Shape::new(columns, rows) }
    }

    /// The place in the frame of a place in the overview.
    pub fn to_frame(self, [row, column]: Place) -> Place {
        let factor = self.factor as f32;
        [self.rect.top as f32 + factor * row, self.rect.left as f32 + factor * column]
    }

    /// The pose of what varies most in the shrunk frames, from its moments. A glottis that the
    /// finder does not know still vibrates.
    pub fn most_active(&self, motion: &Moments) -> Option<Pose> {
        let activity = |pixel: usize| {
            let level = motion.means[pixel] + DAMPING;
            motion.variance(pixel) / (level * level)
        };
        let least = ACTIVE_SHARE * (0..self.shape.pixels()).map(activity).fold(0.0, f32::max);
        let active = || {
            (0..self.shape.pixels()).filter(|&pixel| activity(pixel) > least).map(|pixel| {
                let place = [pixel / self.shape.columns, pixel % self.shape.columns];
                (activity(pixel) - least, place.map(|at| at as f32 + 0.5))
            })
        };
        let total: f32 = active().map(|(weight, _)| weight).sum();
        let mean = |term: &dyn Fn(Place) -> f32| {
            active().map(|(weight, at)| weight * term(at)).sum::<f32>() / total
        };
        let centre = [0, 1].map(|axis| mean(&|at| at[axis]));
        let [down, across, mixed] = [[0, 0], [1, 1], [0, 1]]
            .map(|[a, b]| mean(&|at| (at[a] - centre[a]) * (at[b] - centre[b])));
        let longest = (down + across + libm::hypotf(down - across, 2.0 * mixed)) / 2.0;
        // A spindle is four deviations long.
        let length = 4.0 * self.factor as f32 * libm::sqrtf(longest);
        (least > LEAST_ACTIVITY).then(|| Pose {
            centre: self.to_frame(centre),
            tilt: libm::atan2f(2.0 * mixed, down - across) / 2.0,
            length,
            breadth: BREADTH_PER_LENGTH * length,
        })
    }
}
