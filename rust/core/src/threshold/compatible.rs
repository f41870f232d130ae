//! Otsu's thresholds as scikit-image 0.26 finds them, to the level.
//!
//! It computes in 32-bit floats, so among thresholds that are nearly as good its rounding decides.
//! These functions round in the same places. [`otsu`](super::otsu) gives the exact optimum.

use alloc::vec;
use alloc::vec::Vec;

/// The index of the last level of the darker of two classes, among levels with counts above 0.
/// With `single`, the levels too are 32-bit floats.
pub fn two_classes(levels: &[f64], counts: &[f64], single: bool) -> usize {
    let round = |value: f64| if single { f64::from(value as f32) } else { value };
    // A class's weight and mean as it grows by one level after another.
    let grow = |(weight, moment): &mut (f32, f64), (&level, &count): (&f64, &f64)| {
        *weight += count as f32;
        *moment = round(*moment + round(f64::from(count as f32) * level));
        Some((*weight, round(*moment / f64::from(*weight))))
    };
    let points = || levels.iter().zip(counts);
    let bright: Vec<_> = points().skip(1).rev().scan((0.0, 0.0), grow).collect();
    let (mut best, mut best_variance) = (0, f64::NEG_INFINITY);
    for (index, (dark, bright)) in
        points().scan((0.0, 0.0), grow).zip(bright.iter().rev()).enumerate()
    {
        let distance = round(dark.1 - bright.1);
        let variance = round(f64::from(dark.0 * bright.0) * round(distance * distance));
        if variance > best_variance {
            (best, best_variance) = (index, variance);
        }
    }
    best
}

/// Past these sizes scikit-image's search of all combinations takes hours or gigabytes.
const MOST_BINS: usize = 4096;
const MOST_CLASSES: usize = 8;
/// The most steps spent on combinations that are within rounding of the best.
const MOST_STEPS: usize = 1 << 24;

/// The last bin of each class but the brightest, for three or more classes. `shares` runs from the
/// first to the last occupied bin. None if the search is too large to repeat.
pub fn many_classes(shares: &[f32], classes: usize) -> Option<Vec<usize>> {
    if shares.len() > MOST_BINS || !(3..=MOST_CLASSES.min(shares.len())).contains(&classes) {
        return None;
    }
    let mut search = Search::new(shares, classes);
    let best_possible = search.bounds[classes - 1][0];
    search.worth_trying = best_possible * (1.0 - classes as f64 * f64::from(f32::EPSILON));
    search.extend(&mut vec![0], 0.0)?;
    let (_, borders) = search.best?;
    Some(borders[1..].iter().map(|&border| search.bins[border] - 1).collect())
}

/// Tries the combinations in scikit-image's order, but only those that can win.
struct Search {
    /// For each border: the bin after it, and the sums over the bins before it.
    bins: Vec<usize>,
    mass: Vec<f32>,
    moment: Vec<f32>,
    /// `bounds[k][border]`: the best unrounded total of `k + 1` classes from that border on.
    bounds: Vec<Vec<f64>>,
    worth_trying: f64,
    best: Option<(f32, Vec<usize>)>,
    steps: usize,
}

impl Search {
    fn new(shares: &[f32], classes: usize) -> Self {
        let (mut bins, mut mass, mut moment) = (vec![0], vec![0.0], vec![0.0]);
        // scikit-image counts the first bin as if it lay at the second, and gives it no gain alone.
        for (bin, &share) in
            shares.iter().enumerate().filter(|&(bin, &share)| share > 0.0 || bin < 2)
        {
            bins.push(bin + 1);
            mass.push(mass[mass.len() - 1] + share);
            moment.push(moment[moment.len() - 1] + bin.max(1) as f32 * share);
        }
        let end = bins.len() - 1;
        let mut search = Self {
            bins,
            mass,
            moment,
            bounds: Vec::new(),
            worth_trying: 0.0,
            best: None,
            steps: 0,
        };
        search.bounds.push((0..end).map(|start| f64::from(search.gain(start, end))).collect());
        for class in 1..classes {
            let rest = &search.bounds[class - 1];
            let best_from = |start: usize| {
                let total = |stop: usize| f64::from(search.gain(start, stop)) + rest[stop];
                (start + 1..rest.len()).map(total).fold(f64::NEG_INFINITY, f64::max)
            };
            let starts = if class + 1 == classes { 1 } else { end };
            search.bounds.push((0..starts).map(best_from).collect());
        }
        search
    }

    fn gain(&self, start: usize, stop: usize) -> f32 {
        let mass = self.mass[stop] - self.mass[start];
        let moment = self.moment[stop] - self.moment[start];
        if mass > 0.0 && stop > 1 { moment * moment / mass } else { 0.0 }
    }

    /// Goes on from classes that start at `starts`, of which all but the last have gained `so_far`.
    fn extend(&mut self, starts: &mut Vec<usize>, so_far: f64) -> Option<()> {
        let (start, end) = (starts[starts.len() - 1], self.bins.len() - 1);
        let Some(later) = (self.bounds.len() - 1).checked_sub(starts.len()) else {
            let outer = self.gain(0, starts[1]) + self.gain(start, end);
            let total =
                starts[1..].windows(2).fold(outer, |sum, ends| sum + self.gain(ends[0], ends[1]));
            if self.best.as_ref().is_none_or(|best| total > best.0) {
                self.best = Some((total, starts.clone()));
            }
            return Some(());
        };
        self.steps = Some(self.steps + end - start).filter(|&steps| steps < MOST_STEPS)?;
        for stop in start + 1..end {
            let so_far = so_far + f64::from(self.gain(start, stop));
            if so_far + self.bounds[later][stop] >= self.worth_trying {
                starts.push(stop);
                self.extend(starts, so_far)?;
                starts.pop();
            }
        }
        Some(())
    }
}
