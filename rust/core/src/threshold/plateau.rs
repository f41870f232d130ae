//! The procedure of Teodorescu and Rusu: classes from the flat stretches of the histogram.

use alloc::vec::Vec;
use core::array;

use super::{Cuts, Settings, otsu, rules};
use crate::Result;

/// The bins of the running median, and of the running sum after it.
const SMOOTHING: usize = 5;

/// The paper's thresholds: the ends of the plateaus, after its two rules.
pub fn cuts(histogram: &[u64], settings: &Settings) -> Result<Cuts> {
    let plateaus = find(histogram, settings)?;
    let mut thresholds = rules::apply(&smooth(histogram), &plateaus, limit(histogram, settings));
    rules::drop_light_classes(histogram, &mut thresholds, settings.smallest_class);
    Ok(Cuts { thresholds: otsu::adjust(histogram, &thresholds, settings)?, plateaus })
}

/// The first and last bin of each stretch where the smoothed histogram is nearly constant.
///
/// ```
/// use rima_core::threshold::{Settings, plateau};
///
/// let step = [[100; 40], [0; 40]].concat();
/// assert_eq!(plateau::find(&step, &Settings::default())?, [[0, 37], [42, 79]]);
/// # Ok::<(), rima_core::Error>(())
/// ```
pub fn find(histogram: &[u64], settings: &Settings) -> Result<Vec<[usize; 2]>> {
    settings.check()?;
    let (heights, limit) = (smooth(histogram), limit(histogram, settings));
    Ok(if settings.strict {
        strict_scan(&heights, limit, settings.strict_length)
    } else {
        scan(&heights, limit, settings)
    })
}

/// The tolerance in the units of the smoothed histogram.
fn limit(histogram: &[u64], settings: &Settings) -> f64 {
    let total = SMOOTHING as u64 * histogram.iter().sum::<u64>();
    settings.tolerance * total as f64 / histogram.len() as f64
}

fn smooth(histogram: &[u64]) -> Vec<u64> {
    fn running(values: &[u64], reduce: fn([u64; SMOOTHING]) -> u64) -> Vec<u64> {
        let at = |bin: usize| values[bin.saturating_sub(SMOOTHING / 2).min(values.len() - 1)];
        (0..values.len()).map(|bin| reduce(array::from_fn(|offset| at(bin + offset)))).collect()
    }
    let medians = running(histogram, |mut window| {
        window.sort_unstable();
        window[SMOOTHING / 2]
    });
    running(&medians, |window| window.iter().sum())
}

/// How many of the first heights have a range under `limit`.
fn flat_length(heights: &[u64], limit: u64) -> usize {
    let (mut low, mut high) = (u64::MAX, 0);
    let stays_flat = |&&height: &&u64| {
        (low, high) = (low.min(height), high.max(height));
        high - low < limit
    };
    heights.iter().take_while(stays_flat).count()
}

/// Flat windows, joined where they share a bin.
pub(super) fn scan(heights: &[u64], limit: f64, settings: &Settings) -> Vec<[usize; 2]> {
    let (mut plateaus, limit) = (Vec::<[usize; 2]>::new(), libm::ceil(limit) as u64);
    let mut flat_until = 0;
    for (first, window) in heights.windows(settings.window).enumerate().step_by(settings.step) {
        let last = first + window.len() - 1;
        // Comparing the ends settles nearly every window on a slope, and one flat stretch many more.
        if last >= flat_until && window[0].abs_diff(window[window.len() - 1]) < limit {
            flat_until = first + flat_length(&heights[first..], limit);
        }
        if last < flat_until {
            match plateaus.last_mut() {
                Some([_, end]) if first <= *end => *end = last,
                _ => plateaus.push([first, last]),
            }
        }
    }
    plateaus
}

/// The paper's conditions i to iii: the longest flat intervals, from the lowest level up.
fn strict_scan(heights: &[u64], limit: f64, shortest_share: f64) -> Vec<[usize; 2]> {
    let (shortest, limit) = (shortest_share * heights.len() as f64, libm::ceil(limit) as u64);
    let (mut plateaus, mut first) = (Vec::new(), 0);
    while first < heights.len() {
        let length = flat_length(&heights[first..], limit);
        if length as f64 >= shortest {
            plateaus.push([first, first + length - 1]);
            first += length;
        } else {
            first += 1;
        }
    }
    plateaus
}
