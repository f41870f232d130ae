//! The line on which the folds meet, and the coordinates that it gives.

use crate::{Error, Result, Run};

/// The line from the posterior to the anterior end of the glottis.
///
/// *Along* is the distance from the posterior end towards the anterior. *Across* is the distance
/// from the line, positive on the picture's right when the posterior end is at the top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Midline {
    posterior: [f64; 2],
    pub(super) cos: f64,
    pub(super) sin: f64,
    pub(super) length: f64,
}

impl Midline {
    /// The line between two points, each (row, column).
    pub fn new(posterior: [f64; 2], anterior: [f64; 2]) -> Result<Self> {
        let (down, right) = (anterior[0] - posterior[0], anterior[1] - posterior[1]);
        let length = libm::sqrt(down * down + right * right);
        if !length.is_normal() {
            return Err(Error::Invalid("a midline needs two different, finite points"));
        }
        Ok(Self { posterior, cos: down / length, sin: right / length, length })
    }

    /// The middle of a run as (along, across), and half its length.
    #[inline(always)]
    pub(super) fn place(&self, run: Run) -> (f64, f64, f64) {
        let half = 0.5 * (f64::from(run.stop) - f64::from(run.start));
        let down = f64::from(run.row) - self.posterior[0];
        let right = f64::from(run.start) + half - 0.5 - self.posterior[1];
        (down * self.cos + right * self.sin, right * self.cos - down * self.sin, half)
    }
}

// One instruction each, unlike `f64::min` and `f64::max`, which also handle NaN.
#[inline(always)]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
