//! The passes over a still image's pixels: smoothing, counting and labelling.

use numpy::{
    Element, IntoPyArray, Ix2, IxDyn, PyArray1, PyReadonlyArray1, PyReadonlyArray2,
    PyReadonlyArrayDyn, PyReadwriteArrayDyn, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use rima_core::kernels::median::Sample;
use rima_core::kernels::{classify as labels, histogram};
use rima_core::threshold::{Smoothing, compatible, is_scrambled, smooth_rows};
use rima_core::{Image, Pixel};

use super::{elements, fill, useful_threads};
use crate::support::threads::spread;
use crate::support::{arrays, simd, value_error};

/// The pixels in a job: few enough to be counted while they are still in the cache.
const JOB: usize = 1 << 18;

trait Counted: Pixel + Sample + Element {
    fn count(pixels: &[Self], counts: &mut Vec<u64>);
}

impl Counted for u8 {
    fn count(pixels: &[u8], counts: &mut Vec<u64>) {
        counts.resize(256, 0);
        histogram::count_u8(simd::level(), pixels, counts.first_chunk_mut().expect("256 counts"));
    }
}

impl Counted for u16 {
    fn count(pixels: &[u16], counts: &mut Vec<u64>) {
        histogram::count_u16(simd::level(), pixels, counts);
    }
}

fn total(mut parts: Vec<Vec<u64>>) -> Vec<u64> {
    parts.sort_by_key(Vec::len);
    let mut total = parts.pop().unwrap_or_default();
    for part in parts {
        total.iter_mut().zip(part).for_each(|(total, count)| *total += count);
    }
    total
}

type Counts<'py> = Bound<'py, PyArray1<u64>>;

fn counts_of(pixels: &Bound<'_, PyAny>, threads: usize) -> PyResult<Vec<u64>> {
    fn of<P: Counted>(array: PyReadonlyArrayDyn<'_, P>, threads: usize) -> PyResult<Vec<u64>> {
        let (py, pixels) = (array.py(), elements(&array)?);
        let mut parts = vec![Vec::new(); useful_threads(threads, pixels.len())];
        py.detach(|| spread(&mut parts, pixels.chunks(JOB), |counts, job| P::count(job, counts)));
        Ok(total(parts))
    }
    match pixels.extract() {
        Ok(bytes) => of::<u8>(bytes, threads),
        Err(_) => of::<u16>(pixels.extract()?, threads),
    }
}

/// The count of each level: of 256 for uint8, and up to the brightest for uint16.
#[pyfunction]
fn count<'py>(pixels: &Bound<'py, PyAny>, threads: usize) -> PyResult<Counts<'py>> {
    Ok(counts_of(pixels, threads)?.into_pyarray(pixels.py()))
}

/// The level that scikit-image takes as Otsu's threshold, unless there are fewer than two.
#[pyfunction]
fn otsu_level(pixels: &Bound<'_, PyAny>, threads: usize) -> PyResult<Option<u16>> {
    let histogram = counts_of(pixels, threads)?;
    Ok(pixels.py().detach(|| {
        let mut points = (Vec::with_capacity(histogram.len()), Vec::with_capacity(histogram.len()));
        let occupied = (0u32..).zip(&histogram).filter(|&(_, &count)| count > 0);
        points.extend(occupied.map(|(level, &count)| (f64::from(level), count as f64)));
        let (levels, counts) = points;
        (levels.len() > 1).then(|| levels[compatible::two_classes(&levels, &counts, false)] as u16)
    }))
}

/// Fills `out` with the image after a 3x3 median and then a mean or another median, and counts it.
/// Also tells whether the image looks scrambled.
#[pyfunction]
fn smooth<'py>(
    image: &Bound<'py, PyAny>,
    mean: bool,
    out: &Bound<'py, PyAny>,
    threads: usize,
) -> PyResult<(Counts<'py>, bool)> {
    fn of<'py, P: Counted>(
        array: PyReadonlyArray2<'py, P>,
        smoothing: Smoothing,
        out: &Bound<'py, PyAny>,
        threads: usize,
    ) -> PyResult<(Counts<'py>, bool)> {
        let (py, level, image) = (out.py(), simd::level(), arrays::image(&array)?);
        let columns = image.shape().columns.max(1);
        let band = JOB.div_ceil(columns).next_multiple_of(32);
        let mut parts = vec![Vec::new(); useful_threads(threads, array.len())];
        fill::<P, Ix2, _>(out, array.shape(), |out| {
            let jobs = out.chunks_mut(band * columns).enumerate();
            py.detach(|| {
                spread(&mut parts, jobs, |counts, (job, out)| {
                    smooth_rows(level, image, smoothing, job * band, out).expect("whole rows");
                    P::count(out, counts);
                });
            });
            let smoothed = Image::new(out, image.shape()).map_err(value_error)?;
            Ok((total(parts).into_pyarray(py), is_scrambled(image, smoothed)))
        })
    }
    let smoothing = if mean { Smoothing::MedianMean } else { Smoothing::MedianTwice };
    match image.extract() {
        Ok(bytes) => of::<u8>(bytes, smoothing, out, threads),
        Err(_) => of::<u16>(image.extract()?, smoothing, out, threads),
    }
}

#[derive(FromPyObject)]
enum AnyPixels<'py> {
    U8(PyReadonlyArrayDyn<'py, u8>),
    U16(PyReadonlyArrayDyn<'py, u16>),
    F32(PyReadonlyArrayDyn<'py, f32>),
    F64(PyReadonlyArrayDyn<'py, f64>),
}

/// Fills `out` with the number of thresholds below each pixel. Both are of one type.
#[pyfunction]
fn classify(
    pixels: AnyPixels<'_>,
    thresholds: &Bound<'_, PyAny>,
    out: &Bound<'_, PyAny>,
    threads: usize,
) -> PyResult<()> {
    fn of<T: Element + Copy + PartialOrd>(
        array: PyReadonlyArrayDyn<'_, T>,
        thresholds: &Bound<'_, PyAny>,
        out: &Bound<'_, PyAny>,
        threads: usize,
    ) -> PyResult<()> {
        let thresholds: PyReadonlyArray1<'_, T> = thresholds.extract()?;
        let (py, level) = (out.py(), simd::level());
        let (pixels, thresholds) = (elements(&array)?, elements(&thresholds)?);
        let mut results = vec![Ok(()); useful_threads(threads, pixels.len() / 4)];
        fill::<u8, IxDyn, _>(out, array.shape(), |out| {
            let jobs = pixels.chunks(JOB).zip(out.chunks_mut(JOB));
            py.detach(|| {
                spread(&mut results, jobs, |result, (pixels, out)| {
                    *result = labels::classify(level, pixels, thresholds, out);
                });
            });
            results.into_iter().try_for_each(|result| result.map_err(value_error))
        })
    }
    match pixels {
        AnyPixels::U8(pixels) => of(pixels, thresholds, out, threads),
        AnyPixels::U16(pixels) => of(pixels, thresholds, out, threads),
        AnyPixels::F32(pixels) => of(pixels, thresholds, out, threads),
        AnyPixels::F64(pixels) => of(pixels, thresholds, out, threads),
    }
}

/// Replaces each pixel by the number of thresholds below it.
#[pyfunction]
fn classify_in_place(mut pixels: PyReadwriteArrayDyn<'_, u8>, thresholds: &[u8]) -> PyResult<()> {
    let (py, level) = (pixels.py(), simd::level());
    let pixels = pixels.as_slice_mut()?;
    py.detach(|| labels::classify_in_place(level, pixels, thresholds)).map_err(value_error)
}

/// Fills `out` with `(value - low) * scale`, rounded, for floats that land within 16 bits.
#[pyfunction]
fn quantise(
    values: &Bound<'_, PyAny>,
    low: f64,
    scale: f64,
    out: &Bound<'_, PyAny>,
) -> PyResult<()> {
    fn of<T: Element + Copy + Into<f64>>(
        array: PyReadonlyArray2<'_, T>,
        low: f64,
        scale: f64,
        out: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, level, values) = (out.py(), simd::level(), elements(&array)?);
        fill::<u16, Ix2, _>(out, array.shape(), |out| {
            py.detach(|| histogram::quantise(level, values, low, scale, out)).map_err(value_error)
        })
    }
    match values.extract() {
        Ok(singles) => of::<f32>(singles, low, scale, out),
        Err(_) => of::<f64>(values.extract()?, low, scale, out),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(count, module)?)?;
    module.add_function(wrap_pyfunction!(otsu_level, module)?)?;
    module.add_function(wrap_pyfunction!(quantise, module)?)?;
    module.add_function(wrap_pyfunction!(smooth, module)?)?;
    module.add_function(wrap_pyfunction!(classify, module)?)?;
    module.add_function(wrap_pyfunction!(classify_in_place, module)?)
}
