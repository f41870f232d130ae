//! Gaussian mixtures.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rima_core::kernels::gmm::{Stopping, fit};

use super::signals::interruptible;
use crate::support::simd::level;
use crate::support::value_error;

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
    let stopping = Stopping { tolerance, iterations };
    let found = interruptible(py, |go_on| {
        fit(level(), samples, components, min_variance, stopping, go_on)
    })?;
    let found = found.map_err(value_error)?;
    let parts = found.mixture.iter().map(|part| [part.weight, part.mean, part.variance]);
    Ok((parts.collect(), found.iterations, found.converged))
}
