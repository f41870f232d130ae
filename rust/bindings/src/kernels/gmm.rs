//! Gaussian mixtures.

use std::time::{Duration, Instant};

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rima_core::kernels::gmm::{Stopping, fit};

use crate::support::simd::level;
use crate::support::value_error;

const TIME_BETWEEN_SIGNALS: Duration = Duration::from_millis(50);

/// Each component's weight, mean and variance, the rounds of EM, and whether it converged.
#[pyfunction]
pub fn fit_gmm(
    samples: PyReadonlyArray1<'_, f64>,
    components: usize,
    min_variance: f64,
    tolerance: f64,
    iterations: usize,
) -> PyResult<(Vec<[f64; 3]>, usize, bool)> {
    let (py, samples) = (samples.py(), samples.as_slice()?);
    let (mut checked, mut signals) = (Instant::now(), Ok(()));
    let mut go_on = || {
        if signals.is_ok() && checked.elapsed() > TIME_BETWEEN_SIGNALS {
            (signals, checked) = (Python::attach(|py| py.check_signals()), Instant::now());
        }
        signals.is_ok()
    };
    let stopping = Stopping { tolerance, iterations };
    let found = py.detach(|| fit(level(), samples, components, min_variance, stopping, &mut go_on));
    signals?;
    let found = found.map_err(value_error)?;
    let parts = found.mixture.iter().map(|part| [part.weight, part.mean, part.variance]);
    Ok((parts.collect(), found.iterations, found.converged))
}
