//! Label images.

use numpy::{Element, PyReadonlyArrayDyn, PyReadwriteArray1};
use pyo3::prelude::*;
use rima_core::Pixel;
use rima_core::kernels::label::{Bits, label as label_bits};

use crate::support::arrays::{AnyFrames, video};
use crate::support::simd::level;
use crate::support::value_error;

/// Numbers the components of a mask of shape `sizes` in `zeros`, and returns how many there are.
/// `mask` has its lines as the rows of frames or, if `transposed`, as the columns of one.
/// `structure` has a byte for each neighbour.
#[pyfunction]
pub fn label(
    mask: AnyFrames<'_>,
    transposed: bool,
    sizes: Vec<usize>,
    structure: &[u8],
    mut zeros: PyReadwriteArray1<'_, u32>,
) -> PyResult<usize> {
    let (py, zeros) = (zeros.py(), zeros.as_slice_mut()?);
    let bits = match mask {
        AnyFrames::U8(mask) => pack(&mask),
        AnyFrames::U16(mask) => pack(&mask),
    }?;
    let structure: Vec<bool> = structure.iter().map(|&byte| byte != 0).collect();
    py.detach(|| {
        let bits = if transposed { bits.transposed() } else { bits };
        label_bits(level(), &bits, &sizes, &structure, zeros).map_err(value_error)
    })
}

fn pack<P: Pixel + Element>(mask: &PyReadonlyArrayDyn<'_, P>) -> PyResult<Bits> {
    let video = video(mask)?;
    Ok(mask.py().detach(|| Bits::nonzero(level(), video)))
}
