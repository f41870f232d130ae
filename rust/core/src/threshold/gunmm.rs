//! The default method: the histogram's humps and plateaus give the number of classes, and the cuts
//! then go where the classes are compact, of like size, and parted by valleys.

use alloc::vec::Vec;
use core::f64::consts::TAU;
use core::iter::once;

use super::partition::Partition;
use super::profile::{CELLS, Humps, Moments, Profile};
use super::{Cuts, Settings, occupied, otsu, plateau};
use crate::Result;

/// Humps are all there is if they leave less than this share of the variance within them,
const NARROW_HUMPS: f64 = 0.18;
/// or if a Gaussian for each misplaces less than this share of the pixels.
const GAUSSIAN_MISFIT: f64 = 0.07;
/// The share of the pixels that makes a plateau a class.
const HEAVY_PLATEAU: f64 = 0.05;

/// The thresholds, each midway between the levels that it parts, and the plateaus counted.
pub fn cuts(histogram: &[u64], settings: &Settings) -> Result<Cuts> {
    settings.check()?;
    let levels = occupied(histogram)?;
    if levels.len() == 1 {
        return otsu::cuts(histogram, settings);
    }
    let profile = Profile::new(histogram, &levels);
    let humps = profile.humps(settings);
    let only_humps = humps_suffice(&profile, &humps);
    let plateaus = if only_humps { Vec::new() } else { heavy_plateaus(&profile, &humps, settings) };
    // Slopes count too, as in the paper. Past four classes, only a hump is a sure sign of an object.
    let mixed = if only_humps { 0 } else { (humps.peaks.len() + plateaus.len()).clamp(3, 4) };
    let found = humps.peaks.len().max(mixed).min(levels.len()).min(settings.max_classes);
    let classes = settings.classes.unwrap_or(found);

    let mut partition = weigh(histogram, &levels, &profile, settings);
    if only_humps && classes >= humps.peaks.len() {
        demand_cuts_in_valleys(&mut partition, &levels, &profile, &humps);
    }
    let cuts = partition.solve(classes)?;
    Ok(Cuts {
        thresholds: cuts.iter().map(|&cut| levels[cut].midpoint(levels[cut + 1])).collect(),
        plateaus: plateaus.iter().map(|ends| ends.map(|cell| profile.level(cell))).collect(),
    })
}

/// Whether the histogram is two or more humps and nothing else.
pub fn has_clear_humps(histogram: &[u64], settings: &Settings) -> Result<bool> {
    settings.check()?;
    let levels = occupied(histogram)?;
    Ok(levels.len() > 1 && {
        let profile = Profile::new(histogram, &levels);
        let humps = profile.humps(settings);
        humps.peaks.len() > 1 && humps_suffice(&profile, &humps)
    })
}

fn humps_suffice(profile: &Profile, humps: &Humps) -> bool {
    let cells = profile.heights.len();
    let starts = once(0).chain(humps.valleys.iter().copied());
    let ends = humps.valleys.iter().copied().chain(once(cells));
    let bells: Vec<_> = starts.zip(ends).map(|(start, end)| profile.moments(start..end)).collect();
    let within: f64 = bells.iter().map(|bell| bell.share * bell.variance).sum();
    if within < NARROW_HUMPS * profile.moments(0..cells).variance {
        return true;
    }
    let mut misplaced = 0.0;
    for (cell, &height) in profile.heights.iter().enumerate() {
        let gaussian = |&Moments { share, mean, variance }| {
            let distance = cell as f64 - mean;
            share * libm::exp(-distance * distance / (2.0 * variance)) / libm::sqrt(TAU * variance)
        };
        misplaced +=
            (height as f64 / profile.total - bells.iter().map(gaussian).sum::<f64>()).abs();
        if misplaced / 2.0 >= GAUSSIAN_MISFIT {
            return false;
        }
    }
    true
}

/// The paper's scan, without the plateaus that are nearly empty or only a hump's top.
fn heavy_plateaus(profile: &Profile, humps: &Humps, settings: &Settings) -> Vec<[usize; 2]> {
    let limit = settings.tolerance * profile.total / CELLS as f64;
    let mut plateaus = plateau::scan(&profile.heights, limit, settings);
    plateaus.retain(|&[first, last]| {
        profile.moments(first..last + 1).share > HEAVY_PLATEAU
            && !humps.peaks.iter().any(|peak| (first..=last).contains(peak))
    });
    plateaus
}

/// Otsu's criterion, with two changes. Each level's rank is added to its standard score, so that a
/// long faint tail does not draw a cut away from the bulk. A cut pays for the pixels that it runs
/// through, so that borders are short.
fn weigh(histogram: &[u64], levels: &[usize], profile: &Profile, settings: &Settings) -> Partition {
    let total = histogram.iter().sum::<u64>() as f64;
    let shares = || levels.iter().map(|&level| (level as f64, histogram[level] as f64 / total));
    let mean: f64 = shares().map(|(level, share)| share * level).sum();
    let spread =
        libm::sqrt(shares().map(|(level, share)| share * ((level - mean) * (level - mean))).sum());
    let mut below = 0.0;
    let mut partition = Partition::new(shares().map(|(level, share)| {
        below += share;
        ((level - mean) / spread + settings.balance * (below - share / 2.0), share)
    }));
    for (point, pair) in levels.windows(2).enumerate() {
        let cell = (profile.cell(pair[0]) + profile.cell(pair[1])).div_euclid(2);
        partition.charge(point, settings.valley_pull * spread * profile.density(cell));
    }
    partition
}

/// Demands a cut on each valley's floor: its lowest quarter, measured to the lower peak.
fn demand_cuts_in_valleys(
    partition: &mut Partition,
    levels: &[usize],
    profile: &Profile,
    humps: &Humps,
) {
    let heights = &profile.heights;
    let levels_before =
        |cell: usize| levels.partition_point(|&at| profile.cell(at) < cell as isize);
    for (&valley, peaks) in humps.valleys.iter().zip(humps.peaks.windows(2)) {
        let bank = 3 * heights[valley] + heights[peaks[0]].min(heights[peaks[1]]);
        let on_floor = |&&height: &&u64| 4 * height <= bank;
        let start = valley - heights[..valley].iter().rev().take_while(on_floor).count();
        let end = valley + heights[valley..].iter().take_while(on_floor).count();
        let low = levels_before(start).clamp(1, levels.len() - 1) - 1;
        partition.keep_apart(low, levels_before(end).clamp(low + 1, levels.len() - 1));
    }
}
