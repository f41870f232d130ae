//! The default method, set up from Python.

use pyo3::prelude::*;
use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::{Rect, Shape};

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
