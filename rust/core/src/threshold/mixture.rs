//! The paper's full model: the histogram as a sum of Gaussian and uniform components (its eq. 4).
//!
//! Components are added one by one until the relative squared error (eq. 3) is below ε. Every
//! candidate gets a fixed number of rounds of EM, so the fit always ends.

use alloc::vec;
use alloc::vec::Vec;

use super::{Cuts, Settings, occupied, otsu, rules};
use crate::kernels::median::reflect;
use crate::{Error, Result};

/// The most bins: the search for a uniform's ends takes time in their square.
pub const MAX_BINS: usize = 1024;
/// EM cannot move a uniform's ends, so they are searched for this often,
const SEARCHES: usize = 4;
/// with this many rounds of EM after each.
const ROUNDS: usize = 10;
/// The bins of the running mean that smooths the histogram.
const SMOOTHING: usize = 5;
/// A density that takes the pixels far from every component, which would else drag one to them.
const FLOOR: f64 = 1e-6;
/// Keeps a Gaussian from shrinking to nothing on one bin.
const NARROWEST: f64 = 0.5;

/// The form of a component, in bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A normal distribution.
    Gaussian {
        /// The centre.
        mean: f64,
        /// The standard deviation.
        deviation: f64,
    },
    /// A constant over a stretch.
    Uniform {
        /// The first bin.
        first: usize,
        /// The last bin.
        last: usize,
    },
}

/// One term of the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Component {
    /// Its share of the pixels.
    pub weight: f64,
    /// Its kind and place.
    pub form: Form,
}

/// A fitted model.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// The terms, in no particular order.
    pub components: Vec<Component>,
    /// The squared error as a share of the smoothed histogram's sum of squares.
    pub error: f64,
}

impl Form {
    fn gaussian(mean: f64, deviation: f64) -> Self {
        Self::Gaussian { mean, deviation: deviation.max(NARROWEST) }
    }

    /// The mean and the standard deviation.
    fn moments(self) -> (f64, f64) {
        match self {
            Self::Gaussian { mean, deviation } => (mean, deviation),
            Self::Uniform { first, last } => {
                ((first + last) as f64 / 2.0, (last - first + 1) as f64 / libm::sqrt(12.0))
            }
        }
    }
}

impl Component {
    fn density(&self, bin: usize) -> f64 {
        match self.form {
            Form::Gaussian { mean, deviation } => {
                let score = (bin as f64 - mean) / deviation;
                let scale = deviation * libm::sqrt(core::f64::consts::TAU);
                if score.abs() > 8.0 {
                    0.0
                } else {
                    self.weight / scale * libm::exp(-score * score / 2.0)
                }
            }
            Form::Uniform { first, last } if (first..=last).contains(&bin) => {
                self.weight / (last - first + 1) as f64
            }
            Form::Uniform { .. } => 0.0,
        }
    }
}

impl Mixture {
    /// Fits the model.
    ///
    /// ```
    /// use rima_core::threshold::Settings;
    /// use rima_core::threshold::mixture::{Form, Mixture};
    ///
    /// let block = [[0; 100], [50; 100]].concat();
    /// let mixture = Mixture::fit(&block, &Settings::default())?;
    /// assert_eq!(mixture.components[0].form, Form::Uniform { first: 100, last: 199 });
    /// # Ok::<(), rima_core::Error>(())
    /// ```
    pub fn fit(histogram: &[u64], settings: &Settings) -> Result<Self> {
        settings.check()?;
        occupied(histogram)?;
        if !(SMOOTHING..=MAX_BINS).contains(&histogram.len()) {
            return Err(Error::Invalid("the mixture is fitted to 5 to 1,024 bins"));
        }
        let target = smoothed_shares(histogram);
        let mut mixture = Self { components: Vec::new(), error: 1.0 };
        let wanted = settings.classes.unwrap_or(1);
        while mixture.components.len() < settings.max_components
            && (mixture.error >= settings.epsilon || mixture.components.len() < wanted)
        {
            let Some(grown) = mixture.grown(&target) else { break };
            mixture = grown.with_better_kinds(&target);
        }
        Ok(mixture)
    }

    /// The best of three ways to have one more component: a Gaussian or a uniform where most is
    /// unexplained, or two Gaussians for the component that covers most.
    fn grown(&self, target: &[f64]) -> Option<Self> {
        let terms = &self.components;
        let (first, last, weight) = best_block(&residual(target, terms))?;
        // The block that fits a Gaussian best is 2.8 standard deviations wide.
        let bell = Form::gaussian((first + last) as f64 / 2.0, (last - first + 1) as f64 / 2.8);
        let added = [bell, Form::Uniform { first, last }]
            .map(|form| [terms, &[Component { weight, form }][..]].concat());
        let cover = |index: usize| terms[index].weight * terms[index].form.moments().1;
        let widest = (0..terms.len()).min_by(|&a, &b| cover(b).total_cmp(&cover(a)));
        let split = widest.map(|index| {
            let (mean, deviation) = terms[index].form.moments();
            // These halves keep the mean and the variance.
            let halves = [-0.8, 0.8].map(|side| Component {
                weight: terms[index].weight / 2.0,
                form: Form::gaussian(mean + side * deviation, 0.6 * deviation),
            });
            [&terms[..index], &halves, &terms[index + 1..]].concat()
        });
        let fits = added.into_iter().chain(split).map(|terms| refine(target, terms));
        fits.reduce(Self::unless_worse_than)
    }

    /// Tries each component as the other kind, since an early one may have stood for several.
    fn with_better_kinds(mut self, target: &[f64]) -> Self {
        for index in 0..self.components.len() {
            let mut terms = self.components.clone();
            let (mean, deviation) = terms[index].form.moments();
            let bin =
                |score: f64| ((mean + score * deviation + 0.5) as usize).min(target.len() - 1);
            terms[index].form = match terms[index].form {
                Form::Gaussian { .. } => Form::Uniform { first: bin(-1.6), last: bin(1.6) },
                Form::Uniform { .. } => Form::gaussian(mean, deviation),
            };
            self = self.unless_worse_than(refine(target, terms));
        }
        self
    }

    /// A margin keeps rounding from deciding between equal fits.
    fn unless_worse_than(self, other: Self) -> Self {
        if other.error < self.error - 1e-9 { other } else { self }
    }

    /// Thresholds where another component becomes the likeliest, and the uniform ones as plateaus.
    pub fn cuts(&self, histogram: &[u64], settings: &Settings) -> Result<Cuts> {
        settings.check()?;
        let likeliest = |bin: usize| {
            let densities = self.components.iter().map(|component| component.density(bin));
            let likely = densities.enumerate().filter(|&(_, density)| density > FLOOR);
            likely.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(component, _)| (bin, component))
        };
        let owners: Vec<_> = occupied(histogram)?.into_iter().filter_map(likeliest).collect();
        let changes = owners.windows(2).filter(|pair| pair[0].1 != pair[1].1);
        let mut thresholds = changes.map(|pair| pair[0].0.midpoint(pair[1].0)).collect();
        rules::drop_light_classes(histogram, &mut thresholds, settings.smallest_class);
        let plateaus = self.components.iter().filter_map(|component| match component.form {
            Form::Uniform { first, last } => Some([first, last]),
            Form::Gaussian { .. } => None,
        });
        let mut plateaus: Vec<_> = plateaus.collect();
        plateaus.sort_unstable();
        Ok(Cuts { thresholds: otsu::adjust(histogram, &thresholds, settings)?, plateaus })
    }
}

/// The running mean, reflected at the ends so that it sums to 1.
fn smoothed_shares(histogram: &[u64]) -> Vec<f64> {
    let total = (SMOOTHING as u64 * histogram.iter().sum::<u64>()) as f64;
    let at =
        |bin: usize| histogram[reflect(bin as isize - SMOOTHING as isize / 2, histogram.len())];
    (0..histogram.len())
        .map(|bin| (bin..bin + SMOOTHING).map(at).sum::<u64>() as f64 / total)
        .collect()
}

fn residual(target: &[f64], components: &[Component]) -> Vec<f64> {
    let model = |bin| components.iter().map(|component| component.density(bin)).sum::<f64>();
    target.iter().enumerate().map(|(bin, share)| share - model(bin)).collect()
}

/// The first bin, last bin and weight of the uniform that removes most squared error, if any does.
fn best_block(residual: &[f64]) -> Option<(usize, usize, f64)> {
    let (mut best, mut best_gain) = (None, 0.0);
    for first in (0..residual.len()).filter(|&first| residual[first] > 0.0) {
        let (mut sum, mut length) = (0.0, 0.0);
        for (last, share) in residual.iter().enumerate().skip(first) {
            (sum, length) = (sum + share, length + 1.0);
            if sum * sum > best_gain * length && sum > FLOOR {
                (best, best_gain) = (Some((first, last, sum)), sum * sum / length);
            }
        }
    }
    best
}

fn refine(target: &[f64], mut components: Vec<Component>) -> Mixture {
    for search in 0..SEARCHES {
        for index in 0..components.len() {
            if search > 0 && matches!(components[index].form, Form::Uniform { .. }) {
                let others = [&components[..index], &components[index + 1..]].concat();
                if let Some((first, last, weight)) = best_block(&residual(target, &others)) {
                    components[index] = Component { weight, form: Form::Uniform { first, last } };
                }
            }
        }
        (0..ROUNDS).for_each(|_| expect_and_maximise(target, &mut components));
    }
    let energy = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
    Mixture { error: energy(&residual(target, &components)) / energy(target), components }
}

fn expect_and_maximise(target: &[f64], components: &mut [Component]) {
    let mut sums = vec![[0.0; 3]; components.len()];
    let mut densities = vec![0.0; components.len()];
    for (bin, share) in target.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
        densities.iter_mut().zip(&*components).for_each(|(slot, term)| *slot = term.density(bin));
        let scale = share / (FLOOR + densities.iter().sum::<f64>());
        for (sum, density) in sums.iter_mut().zip(&densities) {
            let (part, bin) = (scale * density, bin as f64);
            *sum = [sum[0] + part, sum[1] + part * bin, sum[2] + part * bin * bin];
        }
    }
    for (component, [weight, first, second]) in components.iter_mut().zip(sums) {
        component.weight = weight;
        if weight > FLOOR && matches!(component.form, Form::Gaussian { .. }) {
            let mean = first / weight;
            let variance = (second / weight - mean * mean).max(0.0);
            component.form = Form::gaussian(mean, libm::sqrt(variance));
        }
    }
}
