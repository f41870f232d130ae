//! `rima._core.kernels`.

use pyo3::prelude::*;
use rima_core::{Error, Shape};

use crate::support::value_error;

mod gmm;
mod grey;
mod label;
mod signals;
mod unpack;
mod variation;

/// The pixels worked on before Ctrl-C is looked for.
const PIXELS_BETWEEN_SIGNALS: usize = 1 << 26;

fn frames_between_signals(shape: Shape) -> usize {
    PIXELS_BETWEEN_SIGNALS.div_ceil(shape.pixels())
}

fn check_length<T>(buffer: &[T], expected: usize) -> PyResult<()> {
    let found = buffer.len();
    if found == expected { Ok(()) } else { Err(value_error(Error::Length { expected, found })) }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(gmm::fit_gmm, module)?)?;
    module.add_function(wrap_pyfunction!(grey::to_grey, module)?)?;
    module.add_function(wrap_pyfunction!(label::label, module)?)?;
    module.add_function(wrap_pyfunction!(unpack::unpack_blue_first, module)?)?;
    module.add_function(wrap_pyfunction!(unpack::unpack_palette, module)?)?;
    module.add_function(wrap_pyfunction!(unpack::unpack_twelve_bits, module)?)?;
    module.add_function(wrap_pyfunction!(variation::temporal_tv, module)?)
}
