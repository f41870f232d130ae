//! From a network's cells to one answer: the mean of the cells around the hottest.

use core::ops::Range;

use super::pose::Place;
use crate::kernels::network::{Cells, LANES};

// The channels of a cell, as `training/networks.py` has them.
const HEAT: usize = 0;
const DOWN: usize = 1;
const ACROSS: usize = 2;
const LOG_LENGTH: usize = 3;
const LOG_BREADTH: usize = 4;
const TILT: usize = 5;
pub const THRESHOLD: usize = 6;
const OPEN: usize = 7;
const QUALITY: usize = 8;

const RADIUS: usize = 2;

/// A network's answer for one place.
#[derive(Clone, Debug)]
pub struct Peak {
    /// The logit that the glottis is here.
    pub logit: f32,
    /// In cells.
    pub centre: Place,
    pub log_length: f32,
    pub log_breadth: f32,
    pub tilt: f32,
    /// The logit that it is open, and the IoU that the outline is expected to have, as a logit too.
    pub open: f32,
    pub quality: f32,
    window: [Range<usize>; 2],
}

impl Peak {
    /// The strongest peak of the cells that are no part of `earlier`.
    pub fn of(cells: Cells<'_>, earlier: Option<&Self>) -> Option<Self> {
        let columns = cells.shape.columns;
        let free = |&(row, column): &(usize, usize)| {
            !earlier.is_some_and(|peak| {
                peak.window[0].contains(&row) && peak.window[1].contains(&column)
            })
        };
        let cell = |(row, column): (usize, usize)| &cells.values[row * columns + column].0;
        let hottest =
            places([0..cells.shape.rows, 0..columns]).filter(free).reduce(|best, place| {
                if cell(place)[HEAT] > cell(best)[HEAT] { place } else { best }
            })?;
        let around =
            |at: usize, side: usize| at.saturating_sub(RADIUS)..(at + RADIUS + 1).min(side);
        let window = [around(hottest.0, cells.shape.rows), around(hottest.1, columns)];

        let (heat, mut total, mut sums) = (cell(hottest)[HEAT], 0.0, [0.0; LANES]);
        for place in places(window.clone()).filter(free) {
            let mut values = *cell(place);
            let weight = libm::expf(values[HEAT] - heat);
            values[DOWN] = 2.0 * values[DOWN] + place.0 as f32 + 0.5;
            values[ACROSS] = 2.0 * values[ACROSS] + place.1 as f32 + 0.5;
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            total += weight;
        }
        let means = sums.map(|sum| sum / total);
        Some(Self {
            logit: heat + libm::logf(total),
            centre: [means[DOWN], means[ACROSS]],
            log_length: means[LOG_LENGTH],
            log_breadth: means[LOG_BREADTH],
            tilt: means[TILT],
            open: means[OPEN],
            quality: means[QUALITY],
            window,
        })
    }
}

fn places([rows, columns]: [Range<usize>; 2]) -> impl Iterator<Item = (usize, usize)> {
    rows.flat_map(move |row| columns.clone().map(move |column| (row, column)))
}

/// The logit that the glottis is in any of the cells.
pub fn total_logit(cells: Cells<'_>) -> f32 {
    let heats = || cells.values.iter().map(|cell| cell.0[HEAT]);
    let most = heats().fold(f32::MIN, f32::max);
    most + libm::logf(heats().map(|heat| libm::expf(heat - most)).sum())
}

/// The probability that goes with a logit.
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}
