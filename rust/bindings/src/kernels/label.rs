//! Label images.

use numpy::{Element, PyReadonlyArrayDyn, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rima_core::Pixel;
use rima_core::kernels::label::{Bits, label as label_bits};

use super::signals::interruptible;
use crate::support::arrays::{AnyFrames, video};
use crate::support::simd::level;
use crate::support::{Refusal, value_error};

/// Numbers the components of a mask in `out`, which has its shape, and returns how many there are.
/// `mask` has its lines as the rows of frames or, if `transposed`, as the columns of one.
/// `structure` has a byte for each neighbour.
#[pyfunction]
pub fn label(
    mask: AnyFrames<'_>,
    transposed: bool,
    structure: &[u8],
    mut out: PyReadwriteArrayDyn<'_, i32>,
) -> PyResult<usize> {
    if !out.is_c_contiguous() {
        return Err(Refusal::new_err("the labels must be in C order"));
    }
    let (py, sizes, out) = (out.py(), out.shape().to_vec(), out.as_slice_mut()?);
    let bits = match mask {
        AnyFrames::U8(mask) => pack(&mask),
        AnyFrames::U16(mask) => pack(&mask),
    }?;
    let structure: Vec<bool> = structure.iter().map(|&byte| byte != 0).collect();
    interruptible(py, |go_on| {
        let bits = if transposed { bits.transposed() } else { bits };
        label_bits(level(), &bits, &sizes, &structure, out, go_on).map_err(value_error)
    })?
}

fn pack<P: Pixel + Element>(mask: &PyReadonlyArrayDyn<'_, P>) -> PyResult<Bits> {
    let video = video(mask)?;
    Ok(mask.py().detach(|| Bits::nonzero(level(), video)))
}
