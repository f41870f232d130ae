//! Gaussian mixtures in one dimension, fitted by expectation and maximisation (EM).
//!
//! Nothing is random, and every SIMD level gives the same bits.

mod samples;
mod start;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8, u64x8};

pub use samples::{Fit, Stopping, fit};
pub(crate) use start::start;

use crate::Level;

/// The most components that a mixture may have.
pub const MAX_COMPONENTS: usize = 32;

/// One component of a mixture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaussian {
    /// Its share of the samples.
    pub weight: f64,
    /// Its mean.
    pub mean: f64,
    /// Its variance.
    pub variance: f64,
}

impl Gaussian {
    /// The logarithm of the weighted density at the mean, but for a constant.
    fn log_peak(self) -> f64 {
        libm::log(self.weight) - 0.5 * libm::log(self.variance)
    }

    /// Where the weighted density of `self` falls below that of `upper`, between their means.
    /// If one is the greater all the way, the other's mean.
    pub fn crossing(self, upper: Self) -> f64 {
        let lead = self.log_peak() - upper.log_peak();
        let fall = |part: Self, x: f64| (x - part.mean) * (x - part.mean) / (2.0 * part.variance);
        let (mut low, mut high) = (self.mean, upper.mean);
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = 0.5 * (low + high);
            if lead > fall(self, middle) - fall(upper, middle) {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    }
}

/// A histogram: rising values, each with a positive weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Points<'a> {
    pub values: &'a [f64],
    pub weights: &'a [f64],
}

const LANES: usize = 8;
/// Added to each component's share, so that one which explains nothing stays where it is.
const LEAST_SHARE: f64 = 1e-15;

/// One round of EM. Returns the largest change: of a weight, or of a mean or a deviation in units
/// of the component's deviation.
pub(crate) fn improve(
    level: Level,
    points: Points<'_>,
    least_variance: f64,
    mixture: &mut [Gaussian],
) -> f64 {
    let moments = dispatch!(level, simd => moments(simd, points, mixture));
    let total: f64 = moments.iter().map(|[share, ..]| share).sum();
    let mut change = 0f64;
    for (part, [share, first, second]) in mixture.iter_mut().zip(moments) {
        let share = share + LEAST_SHARE * total;
        let step = first / share;
        let variance = (second / share - step * step).max(least_variance);
        let (deviation, weight) = (libm::sqrt(variance), share / total);
        let widening = deviation - libm::sqrt(part.variance);
        change = change.max(step.abs().max(widening.abs()) / deviation);
        change = change.max((weight - part.weight).abs());
        *part = Gaussian { weight, mean: part.mean + step, variance };
    }
    change
}

/// For each component: its share of the points, and their first two moments about its mean.
#[inline(always)]
fn moments<S: Simd>(
    simd: S,
    points: Points<'_>,
    mixture: &[Gaussian],
) -> [[f64; 3]; MAX_COMPONENTS] {
    let zero = f64x8::splat(simd, 0.0);
    let mut shapes = [(0.0, 0.0); MAX_COMPONENTS];
    for (shape, part) in shapes.iter_mut().zip(mixture) {
        *shape = (part.log_peak(), 0.5 / part.variance);
    }
    let mut densities = [zero; MAX_COMPONENTS];
    let densities = &mut densities[..mixture.len()];
    let mut sums = [[zero; 3]; MAX_COMPONENTS];
    for (values, weights) in points.values.chunks(LANES).zip(points.weights.chunks(LANES)) {
        let (values, weights) = (padded(simd, values), padded(simd, weights));
        let mut largest = f64x8::splat(simd, f64::MIN);
        for ((density, part), (peak, steepness)) in densities.iter_mut().zip(mixture).zip(&shapes) {
            let offset = values - part.mean;
            *density = offset * offset * -*steepness + *peak;
            largest = largest.max(*density);
        }
        let mut total = zero;
        for density in densities.iter_mut() {
            *density = exp(*density - largest);
            total += *density;
        }
        let scale = weights / total;
        for ((sums, density), part) in sums.iter_mut().zip(&*densities).zip(mixture) {
            let (share, offset) = (*density * scale, values - part.mean);
            sums[0] += share;
            sums[1] += share * offset;
            sums[2] += share * offset * offset;
        }
    }
    let mut moments = [[0.0; 3]; MAX_COMPONENTS];
    for (moments, sums) in moments.iter_mut().zip(&sums).take(mixture.len()) {
        for (moment, sum) in moments.iter_mut().zip(sums) {
            *moment = sum.as_slice().iter().sum();
        }
    }
    moments
}

#[inline(always)]
fn padded<S: Simd>(simd: S, values: &[f64]) -> f64x8<S> {
    if values.len() == LANES {
        return f64x8::from_slice(simd, values);
    }
    f64x8::from_fn(simd, |lane| values.get(lane).copied().unwrap_or(0.0))
}

/// e to a power that is not positive, to 12 digits. Results stay far above the subnormal numbers,
/// which are slow.
#[inline(always)]
fn exp<S: Simd>(power: f64x8<S>) -> f64x8<S> {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let power = power.max(-200.0);
    let doublings = power * core::f64::consts::LOG2_E + ROUNDER;
    let x = power - (doublings - ROUNDER) * core::f64::consts::LN_2;
    // Taylor's series, paired up so that the multiplications do not wait for one another.
    let x2 = x * x;
    let x4 = x2 * x2;
    let low = (x + 1.0) + x2 * (x * (1.0 / 6.0) + 0.5);
    let middle = (x * (1.0 / 120.0) + 1.0 / 24.0) + x2 * (x * (1.0 / 5_040.0) + 1.0 / 720.0);
    let high = (x * (1.0 / 362_880.0) + 1.0 / 40_320.0) + x2 * (1.0 / 3_628_800.0);
    let series: u64x8<S> = (low + x4 * (middle + x4 * high)).bitcast();
    let exponent: u64x8<S> = doublings.bitcast();
    (series + (exponent << 52)).bitcast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_libm() {
        for (_, level) in crate::simd::available() {
            for power in (0..2000).map(|step| -0.1 * f64::from(step)) {
                let found = dispatch!(level, simd => exp(f64x8::splat(simd, power))[0]);
                assert!((found / libm::exp(power) - 1.0).abs() < 1e-12, "e^{power}");
            }
        }
    }

    #[test]
    fn the_crossing_lies_between_the_means() {
        let part = |weight, mean, variance| Gaussian { weight, mean, variance };
        assert!((part(0.5, 1.0, 1.0).crossing(part(0.5, 5.0, 1.0)) - 3.0).abs() < 1e-12);
        // The wide component wins again above the narrow one, where highlights lie.
        assert!((0.0..2.0).contains(&part(0.5, 0.0, 4.0).crossing(part(0.5, 2.0, 0.01))));
        assert_eq!(part(1e-9, 0.0, 1.0).crossing(part(1.0, 1.0, 1.0)), 0.0);
    }
}
