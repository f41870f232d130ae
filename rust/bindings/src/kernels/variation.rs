//! Temporal total variation.

use numpy::{Element, PyReadonlyArrayDyn, PyReadwriteArray1};
use pyo3::prelude::*;
use rima_core::Pixel;
use rima_core::kernels::variation::Variation;

use crate::support::arrays::{AnyFrames, video};
use crate::support::simd::level;
use crate::support::value_error;

const STEPS_BETWEEN_SIGNALS: usize = 256;

/// Writes each pixel's summed absolute change, modulo 2³², into `out`.
#[pyfunction]
pub fn temporal_tv(frames: AnyFrames<'_>, mut out: PyReadwriteArray1<'_, u32>) -> PyResult<()> {
    match frames {
        AnyFrames::U8(frames) => sum(&frames, out.as_slice_mut()?),
        AnyFrames::U16(frames) => sum(&frames, out.as_slice_mut()?),
    }
}

fn sum<P: Pixel + Element>(frames: &PyReadonlyArrayDyn<'_, P>, out: &mut [u32]) -> PyResult<()> {
    let (py, video) = (frames.py(), video(frames)?);
    let mut variation = Variation::default();
    let mut some_steps = || {
        for _ in 0..STEPS_BETWEEN_SIGNALS {
            if !variation.step(level(), video, video.shape().whole(), None, out)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    while py.detach(&mut some_steps).map_err(value_error)? {
        py.check_signals()?;
    }
    Ok(())
}
