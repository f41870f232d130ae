//! The median filter.

use numpy::{Element, Ix2, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rima_core::kernels::median::{MAX_WINDOW, Median, Sample};

use super::{fill, useful_threads};
use crate::support::threads::spread;
use crate::support::{arrays, simd, value_error};

/// Pixels times window size that a thread filters between two looks at Ctrl-C.
const WORK_A_TURN: usize = 1 << 27;

#[derive(FromPyObject)]
enum AnyImage<'py> {
    U8(PyReadonlyArray2<'py, u8>),
    U16(PyReadonlyArray2<'py, u16>),
    U32(PyReadonlyArray2<'py, u32>),
    U64(PyReadonlyArray2<'py, u64>),
}

/// Fills `out` with the median over `footprint`, the image being reflected at its edges.
#[pyfunction]
fn median(
    image: AnyImage<'_>,
    footprint: PyReadonlyArray2<'_, bool>,
    out: &Bound<'_, PyAny>,
    threads: usize,
) -> PyResult<()> {
    match image {
        AnyImage::U8(image) => filter(&image, &footprint, out, threads),
        AnyImage::U16(image) => filter(&image, &footprint, out, threads),
        AnyImage::U32(image) => filter(&image, &footprint, out, threads),
        AnyImage::U64(image) => filter(&image, &footprint, out, threads),
    }
}

fn filter<T: Element + Sample>(
    array: &PyReadonlyArray2<'_, T>,
    footprint: &PyReadonlyArray2<'_, bool>,
    out: &Bound<'_, PyAny>,
    threads: usize,
) -> PyResult<()> {
    let (py, level) = (out.py(), simd::level());
    let (image, footprint) = (arrays::image(array)?, arrays::image(footprint)?);
    let median = py.detach(|| Median::with_footprint(footprint)).map_err(value_error)?;
    let (rows, columns) = (image.shape().rows, image.shape().columns.max(1));
    let row_work = columns * footprint.shape().pixels() * size_of::<T>();
    let threads = useful_threads(threads, rows * row_work / 32);
    let band = (WORK_A_TURN / row_work).min(rows.div_ceil(threads)).max(1);
    let band = band.next_multiple_of(median.rows_at_once());
    let mut workers = vec![median; threads];
    fill::<T, Ix2, _>(out, array.shape(), |out| {
        for (turn, out) in out.chunks_mut(threads * band * columns).enumerate() {
            let jobs = out.chunks_mut(band * columns).enumerate();
            py.detach(|| {
                spread(&mut workers, jobs, |median, (job, out)| {
                    let first_row = (turn * threads + job) * band;
                    median
                        .filter_rows(level, image, first_row, out)
                        .expect("whole rows of the image");
                });
            });
            py.check_signals()?;
        }
        Ok(())
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MAX_WINDOW", MAX_WINDOW)?;
    module.add_function(wrap_pyfunction!(median, module)?)
}
