//! Stored frames to grey ones. Each takes bytes (frames, rows, bytes of a row), a few at a time.

use numpy::{Element, PyReadonlyArrayDyn, PyReadwriteArray1};
use pyo3::prelude::*;
use rima_core::kernels::unpack;

use super::check_length;
use crate::support::Refusal;
use crate::support::arrays::video;
use crate::support::simd::level;

type Stored<'py> = PyReadonlyArrayDyn<'py, u8>;

/// Writes the 12-bit samples into `out`.
#[pyfunction]
pub fn unpack_twelve_bits(stored: Stored<'_>, out: PyReadwriteArray1<'_, u16>) -> PyResult<()> {
    by_rows(&stored, out, 12, |row, out| unpack::twelve_bits(level(), row, out))
}

/// Writes the grey of BGR or BGRA pixels into `out`.
#[pyfunction]
pub fn unpack_blue_first(
    stored: Stored<'_>,
    channels: usize,
    out: PyReadwriteArray1<'_, u8>,
) -> PyResult<()> {
    let convert = match channels {
        3 => unpack::blue_first::<3>,
        4 => unpack::blue_first::<4>,
        _ => return Err(Refusal::new_err("a pixel must have 3 or 4 channels")),
    };
    by_rows(&stored, out, 8 * channels, |row, out| convert(level(), row, out))
}

/// Writes each index's level into `out`.
#[pyfunction]
pub fn unpack_palette(
    stored: Stored<'_>,
    levels: [u8; 256],
    out: PyReadwriteArray1<'_, u8>,
) -> PyResult<()> {
    by_rows(&stored, out, 8, |row, out| unpack::palette(&levels, row, out))
}

fn by_rows<P: Element + Send>(
    stored: &Stored<'_>,
    mut out: PyReadwriteArray1<'_, P>,
    pixel_bits: usize,
    convert: impl Fn(&[u8], &mut [P]) + Sync,
) -> PyResult<()> {
    let (py, video, out) = (stored.py(), video(stored)?, out.as_slice_mut()?);
    let shape = video.shape();
    let columns = (8 * shape.columns / pixel_bits).max(1);
    check_length(out, video.len() * shape.rows * columns)?;
    py.detach(|| {
        let mut buffer = Vec::new();
        for (index, out) in out.chunks_mut(shape.rows * columns).enumerate() {
            let bytes = video.frame(index).grey(level(), shape.whole(), &mut buffer);
            for (row, out) in out.chunks_mut(columns).enumerate() {
                convert(bytes.row(row), out);
            }
        }
    });
    Ok(())
}
