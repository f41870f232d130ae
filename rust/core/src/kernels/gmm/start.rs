//! Where EM starts: classes made by cutting the points again and again, as Otsu's method cuts once.

use core::ops::Range;

use super::{Gaussian, MAX_COMPONENTS, Points};

/// Fills `mixture`, lowest mean first. There must be a point for each component.
pub(crate) fn start(points: Points<'_>, least_variance: f64, mixture: &mut [Gaussian]) {
    let mut borders = [points.values.len(); MAX_COMPONENTS + 1];
    borders[0] = 0;
    for classes in 1..mixture.len() {
        let cuts = borders[..=classes].windows(2).map(|class| best_cut(points, class[0]..class[1]));
        borders[classes + 1] = cuts.fold(NO_CUT, better).1;
        borders[..classes + 2].sort_unstable();
    }
    let total: f64 = points.weights.iter().sum();
    for (part, class) in mixture.iter_mut().zip(borders.windows(2)) {
        let (weight, mean) = weight_and_mean(points, class[0]..class[1]);
        let squares: f64 = pairs(points, class[0]..class[1])
            .map(|(value, weight)| weight * (value - mean) * (value - mean))
            .sum();
        let variance = (squares / weight).max(least_variance);
        *part = Gaussian { weight: weight / total, mean, variance };
    }
}

/// The squared error that a cut saves, and the first point above it.
type Cut = (f64, usize);
const NO_CUT: Cut = (-1.0, 0);

fn better(best: Cut, cut: Cut) -> Cut {
    if cut.0 > best.0 { cut } else { best }
}

fn best_cut(points: Points<'_>, class: Range<usize>) -> Cut {
    let (total, mean) = weight_and_mean(points, class.clone());
    let (mut below, mut pull, mut best) = (0.0, 0.0, NO_CUT);
    for (above, (value, weight)) in (class.start + 1..class.end).zip(pairs(points, class)) {
        below += weight;
        pull += weight * (value - mean);
        best = better(best, (pull * pull * total / (below * (total - below)), above));
    }
    best
}

fn weight_and_mean(points: Points<'_>, class: Range<usize>) -> (f64, f64) {
    let (total, sum) = pairs(points, class)
        .fold((0.0, 0.0), |(total, sum), (value, weight)| (total + weight, sum + weight * value));
    (total, sum / total)
}

fn pairs(points: Points<'_>, class: Range<usize>) -> impl Iterator<Item = (f64, f64)> {
    points.values[class.clone()].iter().copied().zip(points.weights[class].iter().copied())
}
