//! `rima._core.threshold`: the median filter, and still images.

mod cuts;
mod median;
mod pixels;

use numpy::ndarray::Dimension;
use numpy::{Element, PyArray, PyArrayMethods, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::support::Refusal;

/// Below this many pixels each, starting a thread costs more than it saves.
const PIXELS_A_THREAD: usize = 1 << 19;

/// The threads worth starting for as much work as the simplest loops do on this many pixels.
fn useful_threads(threads: usize, pixels: usize) -> usize {
    threads.min(pixels / PIXELS_A_THREAD).max(1)
}

/// The elements of a C-ordered array.
fn elements<'a, T: Element, D: Dimension>(
    array: &'a PyReadonlyArray<'_, T, D>,
) -> PyResult<&'a [T]> {
    if !array.is_c_contiguous() {
        return Err(Refusal::new_err("the array must be in C order"));
    }
    Ok(array.as_slice()?)
}

/// Lets `fill` write the elements of an array of the given shape.
fn fill<T: Element, D: Dimension, R>(
    out: &Bound<'_, PyAny>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]) -> PyResult<R>,
) -> PyResult<R> {
    let mut out = out.cast::<PyArray<T, D>>()?.try_readwrite()?;
    if out.shape() != shape || !out.is_c_contiguous() {
        return Err(Refusal::new_err("the output must be in C order, and of the input's shape"));
    }
    fill(out.as_slice_mut()?)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    cuts::register(module)?;
    median::register(module)?;
    pixels::register(module)
}
