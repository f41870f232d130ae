//! The best way to part points on a line into classes, by dynamic programming.
//!
//! The best start of the last class never moves left as its end moves right. So each class takes
//! O(n log n) time and O(n) memory for n points, where a table of all classes would take O(n²).

use alloc::vec;
use alloc::vec::Vec;
use core::iter::once;
use core::ops::Range;

use crate::{Error, Result};

/// Weighted points in rising order, to be parted with the least variance within classes.
pub(super) struct Partition {
    /// Index `i` of each list concerns the border before point `i`.
    mass: Vec<f64>,
    moment: Vec<f64>,
    cut_cost: Vec<f64>,
    /// The earliest start of a class that stops here.
    earliest: Vec<u32>,
}

impl Partition {
    /// Takes (position, weight) pairs, with weights above 0.
    pub fn new(points: impl ExactSizeIterator<Item = (f64, f64)>) -> Self {
        let borders = points.len() + 1;
        let (mut mass, mut moment) = (vec![0.0; borders], vec![0.0; borders]);
        for (index, (position, weight)) in points.enumerate() {
            mass[index + 1] = mass[index] + weight;
            moment[index + 1] = moment[index] + weight * position;
        }
        Self { mass, moment, cut_cost: vec![0.0; borders], earliest: vec![0; borders] }
    }

    /// Whether every point adds weight, and no gain overflows.
    pub fn is_sound(&self) -> bool {
        self.mass.is_sorted_by(|a, b| a < b)
            && self.moment.iter().chain(&self.mass).all(|sum| sum.abs() < 1e100)
    }

    /// Makes a cut after `point` cost as much as this sum of squares.
    pub fn charge(&mut self, point: usize, cost: f64) {
        self.cut_cost[point + 1] = cost;
    }

    /// Merges the points between these cuts, which the answer then numbers from 0.
    pub fn allow_only(&mut self, cuts: impl Iterator<Item = usize>) {
        let inner = cuts.map(|point| point + 1);
        let borders: Vec<_> = once(0).chain(inner).chain(once(self.mass.len() - 1)).collect();
        for list in [&mut self.mass, &mut self.moment, &mut self.cut_cost] {
            *list = borders.iter().map(|&border| list[border]).collect();
        }
        self.earliest = vec![0; borders.len()];
    }

    /// Demands a cut between two points. There must be a class more than there are demands.
    pub fn keep_apart(&mut self, low: usize, high: usize) {
        for earliest in &mut self.earliest[high + 1..] {
            *earliest = (*earliest).max(low as u32 + 1);
        }
    }

    /// The last point of each class but the top one. Of equal answers, the lowest is given.
    pub fn solve(&self, classes: usize) -> Result<Vec<usize>> {
        let points = self.mass.len() - 1;
        if !(1..=points).contains(&classes) {
            return Err(Error::Invalid("there are fewer different levels than classes"));
        }
        let first_class = |stop: usize| match (stop, self.earliest[stop]) {
            (1.., 0) => self.gain(0, stop),
            _ => f64::NEG_INFINITY,
        };
        let mut best: Vec<f64> = (0..=points).map(first_class).collect();
        let mut starts = Vec::with_capacity(classes - 1);
        for class in 1..classes {
            best.iter_mut().zip(&self.cut_cost).for_each(|(best, cost)| *best -= cost);
            let mut layer = Layer {
                before: &best,
                best: vec![f64::NEG_INFINITY; points + 1],
                start: vec![0; points + 1],
            };
            let first_stop = if class + 1 == classes { points } else { class + 1 };
            self.fill(&mut layer, first_stop..points + 1, class..points);
            starts.push(layer.start);
            best = layer.best;
        }
        let mut stop = points;
        let mut cuts = vec![0; classes - 1];
        for (cut, start) in cuts.iter_mut().zip(&starts).rev() {
            stop = start[stop] as usize;
            *cut = stop - 1;
        }
        Ok(cuts)
    }

    /// The less variance is left within the classes, the larger the sum of their gains.
    fn gain(&self, start: usize, stop: usize) -> f64 {
        let moment = self.moment[stop] - self.moment[start];
        moment * moment / (self.mass[stop] - self.mass[start])
    }

    fn fill(&self, layer: &mut Layer<'_>, stops: Range<usize>, starts: Range<usize>) {
        if stops.is_empty() {
            return;
        }
        let stop = stops.start.midpoint(stops.end);
        let (mut best, mut best_start) = (f64::NEG_INFINITY, starts.end - 1);
        for start in starts.start.max(self.earliest[stop] as usize)..starts.end.min(stop) {
            let total = layer.before[start] + self.gain(start, stop);
            if total > best {
                (best, best_start) = (total, start);
            }
        }
        (layer.best[stop], layer.start[stop]) = (best, best_start as u32);
        self.fill(layer, stops.start..stop, starts.start..best_start + 1);
        self.fill(layer, stop + 1..stops.end, best_start..starts.end);
    }
}

/// For one class and each border where it may stop: the best total so far, and the class's start.
struct Layer<'a> {
    before: &'a [f64],
    best: Vec<f64>,
    start: Vec<u32>,
}
