//! Colour to grey.

use numpy::{Element, PyReadonlyArrayDyn, PyReadwriteArray1};
use pyo3::prelude::*;
use rima_core::{Pixel, Rect};

use super::{check_length, frames_between_signals};
use crate::support::arrays::{AnyFrames, video};
use crate::support::simd::level;

/// The pixels converted at a time, few enough to stay in the cache until they are copied out.
const BAND_PIXELS: usize = 1 << 13;

/// Writes the frames, grey and row after row, into `out`, which has their type.
#[pyfunction]
pub fn to_grey(frames: AnyFrames<'_>, out: &Bound<'_, PyAny>) -> PyResult<()> {
    match frames {
        AnyFrames::U8(frames) => convert(&frames, out.extract()?),
        AnyFrames::U16(frames) => convert(&frames, out.extract()?),
    }
}

fn convert<P: Pixel + Element>(
    frames: &PyReadonlyArrayDyn<'_, P>,
    mut out: PyReadwriteArray1<'_, P>,
) -> PyResult<()> {
    let (py, video, out) = (frames.py(), video(frames)?, out.as_slice_mut()?);
    let shape = video.shape();
    check_length(out, video.len() * shape.pixels())?;
    let (batch, band_rows) = (frames_between_signals(shape), BAND_PIXELS.div_ceil(shape.columns));
    let mut buffer = Vec::new();
    for (first, out) in (0..).step_by(batch).zip(out.chunks_mut(batch * shape.pixels())) {
        py.detach(|| {
            for (index, out) in (first..).zip(out.chunks_mut(shape.pixels())) {
                let bands = out.chunks_mut(band_rows * shape.columns);
                for (top, out) in (0..).step_by(band_rows).zip(bands) {
                    let rect =
                        Rect { top, bottom: top + out.len() / shape.columns, ..shape.whole() };
                    let grey = video.frame(index).grey(level(), rect, &mut buffer);
                    for (row, out) in out.chunks_mut(shape.columns).enumerate() {
                        out.copy_from_slice(grey.row(row));
                    }
                }
            }
        });
        py.check_signals()?;
    }
    Ok(())
}
