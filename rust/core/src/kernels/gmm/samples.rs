//! Fitting samples, through their histogram where that is fine enough.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::{Gaussian, LANES, MAX_COMPONENTS, Points, improve, start};
use crate::{Error, Level, Result};

/// The histograms that are tried in turn. Each has a power of two of bins.
const BINS: [usize; 2] = [256, 4096];
/// A histogram serves if every component's deviation spans this many bins.
const BINS_PER_DEVIATION: f64 = 2.0;
/// The least deviation, as a share of the samples' range.
const LEAST_DEVIATION: f64 = 1e-9;
/// The squares of wider ranges, or of narrower ones' least deviation, do not fit a float.
const RANGES: core::ops::RangeInclusive<f64> = 1e-140..=1e140;

/// When EM stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stopping {
    /// Stop when no weight changes by this much, and no mean or deviation by this many deviations.
    pub tolerance: f64,
    /// The most rounds.
    pub iterations: usize,
}

/// A fitted mixture.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The components, lowest mean first.
    pub mixture: Vec<Gaussian>,
    /// The rounds of EM that led to it.
    pub iterations: usize,
    /// Whether EM came within the tolerance.
    pub converged: bool,
}

/// Fits `components` Gaussians to `samples`, with no variance below `least_variance`.
///
/// EM runs on the means of 256 bins. If a component comes out too narrow for those, it runs again
/// on 4,096 bins, and then on the samples themselves. `go_on` is asked before each round, and ends
/// the fit by returning false.
///
/// ```
/// use rima_core::kernels::gmm::{Stopping, fit};
///
/// let stopping = Stopping { tolerance: 1e-3, iterations: 100 };
/// let found = fit(rima_core::simd::best(), &[0.0, 2.0, 50.0, 54.0], 2, 0.0, stopping, &mut || true)?;
/// assert!((found.mixture[1].mean - 52.0).abs() < 1e-9);
/// # Ok::<(), rima_core::Error>(())
/// ```
pub fn fit(
    level: Level,
    samples: &[f64],
    components: usize,
    least_variance: f64,
    stopping: Stopping,
    go_on: &mut dyn FnMut() -> bool,
) -> Result<Fit> {
    if !(1..=MAX_COMPONENTS).contains(&components) {
        return Err(Error::Invalid("a mixture has 1 to 32 components"));
    }
    let too_few = Error::Invalid("there are fewer distinct samples than components");
    let first = *samples.first().ok_or(too_few)?;
    let (lowest, highest) = dispatch!(level, simd => extremes(simd, samples, first))
        .ok_or(Error::Invalid("the samples must be finite, with no NaN"))?;
    let range = if highest > lowest { highest - lowest } else { 1.0 };
    if !RANGES.contains(&range) {
        return Err(Error::Invalid("the samples' range must be from 1e-140 to 1e140"));
    }
    let least_variance = least_variance.max(range * range * (LEAST_DEVIATION * LEAST_DEVIATION));
    // Values count from the lowest sample, so that a large offset costs no precision.
    let mut run = |(values, weights): (Vec<f64>, Vec<f64>)| {
        let points = Points { values: &values, weights: &weights };
        let mut mixture = vec![Gaussian::default(); components];
        (values.len() >= components).then(|| {
            start(points, least_variance, &mut mixture);
            let (mut iterations, mut converged) = (0, false);
            while !converged && iterations < stopping.iterations && go_on() {
                converged =
                    improve(level, points, least_variance, &mut mixture) < stopping.tolerance;
                iterations += 1;
            }
            mixture.iter_mut().for_each(|part| part.mean += lowest);
            mixture.sort_unstable_by(|a, b| a.mean.total_cmp(&b.mean));
            Fit { mixture, iterations, converged }
        })
    };
    let through_bins = |bins: usize| {
        let narrowest = BINS_PER_DEVIATION * range / bins as f64;
        let fit = run(binned(samples, lowest, range, bins))?;
        fit.mixture.iter().all(|part| part.variance >= narrowest * narrowest).then_some(fit)
    };
    BINS.into_iter()
        .filter(|&bins| samples.len() > bins)
        .find_map(through_bins)
        .or_else(|| run(distinct(samples, lowest)))
        .ok_or(too_few)
}

/// The lowest and the highest sample, if all are finite.
#[inline(always)]
fn extremes<S: Simd>(simd: S, samples: &[f64], first: f64) -> Option<(f64, f64)> {
    let (vectors, rest) = samples.as_chunks::<LANES>();
    let rest = f64x8::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(first));
    // Zero times anything but a finite number is NaN, which a sum keeps.
    let (mut lowest, mut highest, mut zero) = (rest, rest, rest * 0.0);
    for vector in vectors {
        let vector = f64x8::load_array_ref(simd, vector);
        (lowest, highest, zero) = (lowest.min(vector), highest.max(vector), zero + vector * 0.0);
    }
    (zero.reduce_sum() == 0.0).then_some((lowest.reduce_min(), highest.reduce_max()))
}

/// The mean and the count of each bin that holds a sample.
fn binned(samples: &[f64], lowest: f64, range: f64, count: usize) -> (Vec<f64>, Vec<f64>) {
    /// Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    let scale = (count - 1) as f64 / range;
    let mut bins = vec![[0.0; 2]; count];
    for sample in samples {
        let value = sample - lowest;
        let bin = &mut bins[(value * scale + ROUNDER).to_bits() as usize & (count - 1)];
        *bin = [bin[0] + value, bin[1] + 1.0];
    }
    bins.iter().filter(|[_, count]| *count > 0.0).map(|[sum, count]| (sum / count, *count)).unzip()
}

/// Each distinct sample, and its count.
fn distinct(samples: &[f64], lowest: f64) -> (Vec<f64>, Vec<f64>) {
    // Numbers that are not negative sort as their bits do.
    let mut values: Vec<u64> =
        samples.iter().map(|sample| (sample - lowest).abs().to_bits()).collect();
    values.sort_unstable();
    values.chunk_by(u64::eq).map(|same| (f64::from_bits(same[0]), same.len() as f64)).unzip()
}
