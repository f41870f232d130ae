//! A mask's size, centre and spread.

use crate::Run;

/// The moments of a mask's pixels, up to the second.
///
/// ```
/// use rima_core::{Run, geometry::Moments};
///
/// let bar = Moments::of([Run { row: 7, start: 2, stop: 8 }]);
/// assert_eq!((bar.area, bar.centre), (6.0, [7.0, 4.5]));
/// assert!((bar.covariance[2] - 3.0).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    /// The number of pixels. If it is 0, so is everything else.
    pub area: f64,
    /// The mean row and column.
    pub centre: [f64; 2],
    /// The variance of rows, the covariance, and the variance of columns.
    pub covariance: [f64; 3],
}

impl Moments {
    /// The moments of a mask, in time linear in its runs.
    pub fn of(runs: impl IntoIterator<Item = Run>) -> Self {
        let mut sums = [0.0; 6];
        for run in runs {
            let (row, start, stop) = (run.row.into(), f64::from(run.start), f64::from(run.stop));
            let (pixels, middle) = (stop - start, 0.5 * (start + stop - 1.0));
            let spread = middle * middle + pixels * pixels * (1.0 / 12.0);
            let terms = [1.0, row, middle, row * row, row * middle, spread];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += pixels * term;
            }
        }
        let area = sums[0];
        if area == 0.0 {
            return Self::default();
        }
        let [_, row, column, rows, both, columns] = sums.map(|sum| sum / area);
        let covariance =
            [rows - row * row + 1.0 / 12.0, both - row * column, columns - column * column];
        Self { area, centre: [row, column], covariance }
    }
}
