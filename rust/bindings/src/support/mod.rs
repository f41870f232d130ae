//! What every part of the bindings needs.

pub mod arrays;
pub mod simd;
pub mod threads;

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pyo3::create_exception!(rima._core, Refusal, PyValueError, "The core turned its input down.");

/// The core's refusal as a Python `ValueError`.
pub fn value_error(error: rima_core::Error) -> PyErr {
    Refusal::new_err(error.to_string())
}
