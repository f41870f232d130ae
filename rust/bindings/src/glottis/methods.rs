//! The methods by name.

use pyo3::prelude::*;
use rima_core::{Rect, Shape};

use super::driver::AnyMethod;
use crate::support::Refusal;

/// The named method, set up from its Python settings.
pub fn named(
    name: &str,
    shape: Shape,
    roi: Option<Rect>,
    settings: &Bound<'_, PyAny>,
) -> PyResult<Box<dyn AnyMethod>> {
    match name {
        "adaptive" => Ok(Box::new(super::adaptive::adaptive(shape, roi, settings)?)),
        "planar" => Ok(Box::new(super::paper::planar(shape, roi, settings)?)),
        "rayleigh" => Ok(Box::new(super::paper::rayleigh(shape, roi, settings)?)),
        _ => Err(Refusal::new_err(format!("there is no method {name:?}"))),
    }
}
