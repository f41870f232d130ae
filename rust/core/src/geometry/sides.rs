//! A mask cut in two by the midline.

use super::midline::{Midline, greater, lesser};
use crate::Run;

/// How a mask lies on the midline, which is taken to go on past both its ends.
///
/// ```
/// use rima_core::{Run, geometry::{Midline, Sides}};
///
/// let upright = Midline::new([0.0, 2.25], [9.0, 2.25])?;
/// let sides = Sides::of([Run { row: 4, start: 2, stop: 6 }], &upright);
/// assert_eq!((sides.areas, sides.reach), ([3.25, 0.75], [3.5, 4.5]));
/// # Ok::<(), rima_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sides {
    /// The area on the positive and on the negative side.
    pub areas: [f64; 2],
    /// The least and the greatest distance along the line; +∞ and -∞ for an empty mask.
    pub reach: [f64; 2],
}

impl Sides {
    /// Cuts a mask, in time linear in its runs. A pixel on the line is shared exactly.
    pub fn of(runs: impl IntoIterator<Item = Run>, line: &Midline) -> Self {
        let (cos, sin) = (line.cos.abs(), line.sin.abs());
        let mut sides = Self { areas: [0.0; 2], reach: [f64::INFINITY, f64::NEG_INFINITY] };
        for run in runs {
            let (along, across, half) = line.place(run);
            let share = positive_share(across, 2.0 * half * cos, sin);
            sides.areas[0] += 2.0 * half * share;
            sides.areas[1] += 2.0 * half * (1.0 - share);
            let extent = half * sin + 0.5 * cos;
            sides.reach[0] = lesser(sides.reach[0], along - extent);
            sides.reach[1] = greater(sides.reach[1], along + extent);
        }
        sides
    }
}

/// The share of a rectangle past the line, given how far across it the centre lies and each of the
/// two sides reaches. Seen along the line, the rectangle's area is spread as a trapezium.
#[inline(always)]
fn positive_share(centre: f64, one_side: f64, other_side: f64) -> f64 {
    let (long, short) = (greater(one_side, other_side), lesser(one_side, other_side));
    let past = greater(0.5 * (long + short) - centre.abs(), 0.0);
    let lesser_part =
        if past < short { past * past / (2.0 * long * short) } else { (past - 0.5 * short) / long };
    0.5 + (0.5 - lesser_part).copysign(centre)
}
