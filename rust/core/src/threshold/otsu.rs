//! Otsu's method for any number of classes, solved exactly.

use alloc::vec::Vec;

use super::partition::Partition;
use super::{Cuts, Settings, occupied};
use crate::{Error, Result};

/// The classes of least variance: two, unless the settings say otherwise or there is one level.
/// Each threshold is the brightest level in its class.
///
/// ```
/// use rima_core::threshold::{Settings, otsu};
///
/// let three = Settings { classes: Some(3), ..Settings::default() };
/// assert_eq!(otsu::cuts(&[9, 9, 0, 0, 5, 0, 0, 0, 7], &three)?.thresholds, [1, 4]);
/// # Ok::<(), rima_core::Error>(())
/// ```
pub fn cuts(histogram: &[u64], settings: &Settings) -> Result<Cuts> {
    settings.check()?;
    let levels = occupied(histogram)?;
    let classes = settings.classes.unwrap_or(levels.len().min(2).min(settings.max_classes));
    let cuts = over_levels(histogram, &levels).solve(classes)?;
    Ok(Cuts { thresholds: cuts.iter().map(|&cut| levels[cut]).collect(), plateaus: Vec::new() })
}

/// The same for weights above 0 at any rising positions: the index of each class's last, but the
/// top class's.
pub fn of_points(positions: &[f64], weights: &[f64], classes: usize) -> Result<Vec<usize>> {
    if positions.len() != weights.len() {
        return Err(Error::Length { expected: positions.len(), found: weights.len() });
    }
    let points = positions.iter().zip(weights).map(|(at, &weight)| (at - positions[0], weight));
    let partition = Partition::new(points);
    if !partition.is_sound() {
        return Err(Error::Invalid("the weights must be above 0, finite, and of like magnitude"));
    }
    partition.solve(classes)
}

fn over_levels(histogram: &[u64], levels: &[usize]) -> Partition {
    Partition::new(levels.iter().map(|&bin| ((bin - levels[0]) as f64, histogram[bin] as f64)))
}

/// Brings another method's thresholds to the number of classes that the settings ask for, by
/// keeping or adding those that leave the least variance. Every class holds a pixel afterwards.
pub(super) fn adjust(
    histogram: &[u64],
    thresholds: &[usize],
    settings: &Settings,
) -> Result<Vec<usize>> {
    let levels = occupied(histogram)?;
    // For each cut between two levels, the lower one's index and the threshold.
    let mut found: Vec<(usize, usize)> = thresholds
        .iter()
        .filter(|&threshold| (levels[0]..levels[levels.len() - 1]).contains(threshold))
        .map(|&threshold| (levels.partition_point(|&bin| bin <= threshold) - 1, threshold))
        .collect();
    found.dedup_by_key(|(point, _)| *point);
    let classes = settings.classes.unwrap_or(settings.max_classes.min(found.len() + 1));
    let mut partition = over_levels(histogram, &levels);
    if classes <= found.len() {
        partition.allow_only(found.iter().map(|&(point, _)| point));
        return Ok(partition.solve(classes)?.into_iter().map(|cut| found[cut].1).collect());
    }
    found.iter().for_each(|&(point, _)| partition.keep_apart(point, point + 1));
    let threshold =
        |point| found.iter().find(|cut| cut.0 == point).map_or(levels[point], |cut| cut.1);
    Ok(partition.solve(classes)?.into_iter().map(threshold).collect())
}
