//! NumPy arrays as the core's views, without copying.

use numpy::{Element, PyReadonlyArray2, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rima_core::{Image, Layout, Pixel, Shape, Video};

use super::value_error;
use crate::support::Refusal;

/// A C-ordered array as an image.
pub fn image<'a, T: Element>(array: &'a PyReadonlyArray2<'_, T>) -> PyResult<Image<'a, T>> {
    // `as_slice` alone would accept Fortran order and misread it.
    if !array.is_c_contiguous() {
        return Err(Refusal::new_err("the array must be in C order"));
    }
    let shape = Shape::new(array.shape()[0], array.shape()[1]);
    Image::new(array.as_slice()?, shape).map_err(value_error)
}

/// Frames of either depth: (frames, rows, columns), or with a last axis that starts with red,
/// green and blue.
#[derive(FromPyObject)]
pub enum AnyFrames<'py> {
    U8(PyReadonlyArrayDyn<'py, u8>),
    U16(PyReadonlyArrayDyn<'py, u16>),
}

/// An aligned array as a video. Only its channels may run backwards, as in `bgr[..., ::-1]`.
pub fn video<'a, P: Pixel + Element>(
    array: &'a PyReadonlyArrayDyn<'_, P>,
) -> PyResult<Video<'a, P>> {
    let sizes = array.shape();
    if !matches!(sizes, [_, _, _] | [_, _, _, 3 | 4]) {
        return Err(Refusal::new_err("frames must be (frames, rows, columns[, 3 or 4])"));
    }
    let unreadable = || Refusal::new_err("the array must be aligned, with no negative stride");
    let blue_first = sizes.len() == 4 && array.strides()[3] < 0;
    let forwards =
        |axis: usize| array.strides()[axis] * if axis == 3 && blue_first { -1 } else { 1 };
    let stride = |axis: usize| match usize::try_from(forwards(axis)) {
        // NumPy leaves the stride of an axis of one element arbitrary.
        _ if sizes[axis] <= 1 => Ok(1),
        Ok(bytes) if bytes % size_of::<P>() == 0 => Ok(bytes / size_of::<P>()),
        _ => Err(unreadable()),
    };
    let layout = Layout {
        shape: Shape::new(sizes[1], sizes[2]),
        row_stride: stride(1)?,
        column_stride: stride(2)?,
        channel_stride: (sizes.len() == 4).then(|| stride(3)).transpose()?,
        blue_first,
    };
    let (frames, frame_stride) = (sizes[0], stride(0)?);
    let back_to_blue = if blue_first { 2 * stride(3)? } else { 0 };
    let start = numpy::PyArrayMethods::data(&**array).wrapping_sub(back_to_blue);
    if !start.is_aligned() {
        return Err(unreadable());
    }
    let data = if array.is_empty() {
        &[]
    } else {
        // SAFETY: `start` is the lowest of the elements read, and with the highest it bounds one
        // stretch of the array's allocation, which `array` keeps alive. Any bits are a valid pixel,
        // and the core uses only the elements that the strides name.
        unsafe { std::slice::from_raw_parts(start, (frames - 1) * frame_stride + layout.span()) }
    };
    Video::strided(data, frames, frame_stride, layout).map_err(value_error)
}
