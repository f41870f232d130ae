//! The folds' edges: one column of a phonovibrogram.

use super::midline::{Midline, greater, lesser};
use crate::Run;

/// A line that runs exactly along a pixel's side still meets all of that side.
const SLACK: f64 = 1e-8;

/// Finds how far the mask reaches to each side, on lines across the middles of equal parts of the
/// midline, one for each element of `reach`.
///
/// A reach is `[positive side, negative side]`, each counted outwards, so it is below 0 for an edge
/// that has crossed the midline. Where a line meets no pixel, both are 0.
///
/// ```
/// use rima_core::{Run, geometry::{Midline, edges}};
///
/// let upright = Midline::new([-0.5, 2.0], [1.5, 2.0])?;
/// let mut reach = [[0.0; 2]; 2];
/// edges([Run { row: 1, start: 3, stop: 6 }], &upright, &mut reach);
/// assert_eq!(reach, [[0.0, 0.0], [3.5, -0.5]]);
/// # Ok::<(), rima_core::Error>(())
/// ```
pub fn edges(runs: impl IntoIterator<Item = Run>, line: &Midline, reach: &mut [[f32; 2]]) {
    reach.fill([f32::NEG_INFINITY; 2]);
    let count = reach.len() as f64;
    let (step, lines_per_pixel) = (line.length / count, count / line.length);
    // A line parallel to two of a run's sides meets them very far off, which needs no other code.
    let inverse = |value: f64| 1.0 / greater(value.abs(), 1e-12).copysign(value);
    let (per_cos, per_sin) = (inverse(line.cos), inverse(line.sin));
    let (row_slope, column_slope) = (line.cos * per_sin, -line.sin * per_cos);
    for run in runs {
        let (along, across, half) = line.place(run);
        let extent = half * line.sin.abs() + 0.5 * line.cos.abs();
        let lines_before =
            |place: f64| lesser(greater(place * lines_per_pixel + 0.5, 0.0), count) as u32;
        for index in lines_before(along - extent)..lines_before(along + extent) {
            let ahead = (f64::from(index) + 0.5) * step - along;
            // The line's stretch within the run's row, and that within its columns.
            let (in_row, row_half) = (ahead * row_slope, (0.5 + SLACK) * per_sin.abs());
            let (in_columns, columns_half) = (ahead * column_slope, (half + SLACK) * per_cos.abs());
            let positive = across + lesser(in_row + row_half, in_columns + columns_half);
            let negative = lesser(row_half - in_row, columns_half - in_columns) - across;
            let known = &mut reach[index as usize];
            known[0] = known[0].max(positive as f32);
            known[1] = known[1].max(negative as f32);
        }
    }
    for edge in reach.as_flattened_mut() {
        *edge = if *edge == f32::NEG_INFINITY { 0.0 } else { *edge };
    }
}
