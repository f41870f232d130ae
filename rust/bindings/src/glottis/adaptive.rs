//! The default method, set up from Python, and what the reference shares with it.

use std::collections::HashMap;

use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings, CONSTANTS, weights};
use rima_core::kernels::network::{INPUTS, LANES, Network, Workspace};
use rima_core::{Error, Rect, Shape};

use crate::support::{simd, value_error};

pub fn adaptive(
    shape: Shape,
    roi: Option<Rect>,
    settings: &Bound<'_, PyAny>,
) -> PyResult<Adaptive> {
    let settings = AdaptiveSettings {
        edge_level: settings.getattr("edge_level")?.extract()?,
        sensitivity: settings.getattr("sensitivity")?.extract()?,
    };
    Adaptive::new(shape, roi, settings, simd::level()).map_err(value_error)
}

/// The method's constants by name.
#[pyfunction]
pub fn adaptive_constants() -> HashMap<&'static str, f64> {
    CONSTANTS.iter().copied().collect()
}

/// The floats of the finder and of the outliner.
#[pyfunction]
pub fn network_weights(py: Python<'_>) -> [Bound<'_, PyArray1<f32>>; 2] {
    [weights::FINDER, weights::OUTLINER].map(|floats| PyArray1::from_slice(py, floats))
}

/// The cells that the network of these floats gives for a picture (rows, columns, 3).
#[pyfunction]
pub fn run_network<'py>(
    floats: PyReadonlyArray1<'py, f32>,
    picture: PyReadonlyArray3<'py, f32>,
) -> PyResult<Bound<'py, PyArray3<f32>>> {
    let (py, floats, picture) = (picture.py(), floats.as_array().to_vec(), picture.as_array());
    let network = Network::new(&floats).map_err(value_error)?;
    let (rows, columns, INPUTS) = picture.dim() else {
        return Err(value_error(Error::Invalid("a network's picture has 3 channels")));
    };
    let fill = |row: usize, out: &mut [[f32; INPUTS]]| {
        for (column, out) in out.iter_mut().enumerate() {
            *out = std::array::from_fn(|channel| picture[[row, column, channel]]);
        }
    };
    let mut workspace = Workspace::new(&[]);
    let cells = network.run(simd::level(), Shape::new(rows, columns), fill, &mut workspace);
    let values: Vec<f32> = cells.values.iter().flat_map(|cell| cell.0).collect();
    values.into_pyarray(py).reshape([cells.shape.rows, cells.shape.columns, LANES])
}
