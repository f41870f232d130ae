//! From a histogram to thresholds.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rima_core::threshold::mixture::{Form, Mixture};
use rima_core::threshold::{Settings, compatible, gunmm, otsu, plateau};

use super::elements;
use crate::support::{Refusal, value_error};

/// The core's settings, checked once and then used for many images.
#[pyclass(frozen, module = "rima._core.threshold")]
struct Parameters(Settings);

#[pymethods]
impl Parameters {
    #[new]
    fn new(settings: &Bound<'_, PyAny>) -> PyResult<Self> {
        macro_rules! by_name {
            ($($name:ident),*) => {
                Settings { $($name: settings.getattr(stringify!($name))?.extract()?),* }
            };
        }
        let settings = by_name!(
            classes,
            max_classes,
            smallest_class,
            window,
            step,
            tolerance,
            strict,
            strict_length,
            valley_depth,
            valley_pull,
            balance,
            epsilon,
            max_components
        );
        settings.check().map_err(value_error)?;
        Ok(Self(settings))
    }
}

/// Whether it is uniform; its weight; its mean and deviation, or its first and last bin.
type Component = (bool, f64, f64, f64);
/// Thresholds, plateaus, and the mixture's components and error.
type Found = (Vec<usize>, Vec<[usize; 2]>, Vec<Component>, f64);

/// What the named method reads from a histogram.
#[pyfunction]
fn cuts(
    histogram: PyReadonlyArray1<'_, u64>,
    method: &str,
    parameters: &Parameters,
) -> PyResult<Found> {
    let (py, counts, settings) = (histogram.py(), elements(&histogram)?, &parameters.0);
    let method = match method {
        "gunmm" => gunmm::cuts,
        "plateau" => plateau::cuts,
        "otsu" => otsu::cuts,
        "mixture" => return py.detach(|| mixture(counts, settings)).map_err(value_error),
        _ => return Err(Refusal::new_err(format!("there is no method {method:?}"))),
    };
    let cuts = py.detach(|| method(counts, settings)).map_err(value_error)?;
    Ok((cuts.thresholds, cuts.plateaus, Vec::new(), f64::NAN))
}

fn mixture(histogram: &[u64], settings: &Settings) -> rima_core::Result<Found> {
    let mixture = Mixture::fit(histogram, settings)?;
    let cuts = mixture.cuts(histogram, settings)?;
    let components = mixture.components.iter().map(|term| match term.form {
        Form::Gaussian { mean, deviation } => (false, term.weight, mean, deviation),
        Form::Uniform { first, last } => (true, term.weight, first as f64, last as f64),
    });
    Ok((cuts.thresholds, cuts.plateaus, components.collect(), mixture.error))
}

/// Whether the histogram is two or more humps and nothing else.
#[pyfunction]
fn has_clear_humps(
    histogram: PyReadonlyArray1<'_, u64>,
    parameters: &Parameters,
) -> PyResult<bool> {
    let counts = elements(&histogram)?;
    histogram.py().detach(|| gunmm::has_clear_humps(counts, &parameters.0)).map_err(value_error)
}

/// The first and last bin of each plateau.
#[pyfunction]
fn plateaus(
    histogram: PyReadonlyArray1<'_, u64>,
    window: usize,
    step: usize,
    tolerance: f64,
    strict: bool,
    strict_length: f64,
) -> PyResult<Vec<[usize; 2]>> {
    let counts = elements(&histogram)?;
    let settings =
        Settings { window, step, tolerance, strict, strict_length, ..Settings::default() };
    histogram.py().detach(|| plateau::find(counts, &settings)).map_err(value_error)
}

/// The index of the level that scikit-image takes as Otsu's threshold.
#[pyfunction]
fn two_classes(
    levels: PyReadonlyArray1<'_, f64>,
    counts: PyReadonlyArray1<'_, f64>,
    single: bool,
) -> PyResult<usize> {
    let (py, levels, counts) = (levels.py(), elements(&levels)?, elements(&counts)?);
    Ok(py.detach(|| compatible::two_classes(levels, counts, single)))
}

/// The bins that scikit-image takes as thresholds, unless its search is too large to repeat.
#[pyfunction]
fn many_classes(shares: PyReadonlyArray1<'_, f32>, classes: usize) -> PyResult<Option<Vec<usize>>> {
    let (py, shares) = (shares.py(), elements(&shares)?);
    Ok(py.detach(|| compatible::many_classes(shares, classes)))
}

/// The index of each class's last level, but the brightest class's, for the least variance.
#[pyfunction]
fn exact_classes(
    levels: PyReadonlyArray1<'_, f64>,
    counts: PyReadonlyArray1<'_, f64>,
    classes: usize,
) -> PyResult<Vec<usize>> {
    let (py, levels, counts) = (levels.py(), elements(&levels)?, elements(&counts)?);
    py.detach(|| otsu::of_points(levels, counts, classes)).map_err(value_error)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Parameters>()?;
    module.add_function(wrap_pyfunction!(cuts, module)?)?;
    module.add_function(wrap_pyfunction!(has_clear_humps, module)?)?;
    module.add_function(wrap_pyfunction!(plateaus, module)?)?;
    module.add_function(wrap_pyfunction!(two_classes, module)?)?;
    module.add_function(wrap_pyfunction!(many_classes, module)?)?;
    module.add_function(wrap_pyfunction!(exact_classes, module)?)
}
