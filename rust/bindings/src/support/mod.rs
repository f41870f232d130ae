//! What every part of the bindings needs.

pub mod arrays;
pub mod simd;
pub mod threads;

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// The core's refusal as Python's `ValueError`.
pub fn value_error(error: rima_core::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}
