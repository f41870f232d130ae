//! `rima._core.geometry`: the core's geometry on every frame of a recording's masks.

use numpy::{
    Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use rima_core::geometry::{self, Midline, Moments, Sides};
use rima_core::{Error, Run};

use crate::support::{Refusal, value_error};

const FRAMES_BETWEEN_SIGNAL_CHECKS: usize = 16_384;
const MOST_POSITIONS: usize = 4096;

/// `rima.Masks`.
#[derive(FromPyObject)]
struct Masks<'py> {
    runs: PyReadonlyArray2<'py, u16>,
    offsets: PyReadonlyArray1<'py, i64>,
}

/// The rows of a C-ordered array of `N` columns.
fn rows<'a, T: Element, const N: usize>(
    array: &'a PyReadonlyArray2<'_, T>,
) -> PyResult<&'a [[T; N]]> {
    if !array.is_c_contiguous() || array.shape()[1] != N {
        return Err(Refusal::new_err(format!("expected {N} columns in C order")));
    }
    Ok(array.as_slice()?.as_chunks().0)
}

fn as_runs(rows: &[[u16; 3]]) -> impl Iterator<Item = Run> {
    rows.iter().map(|&[row, start, stop]| Run { row, start, stop })
}

fn midline(lines: &[[f64; 4]], frame: usize) -> rima_core::Result<Midline> {
    let line = lines.get(frame).ok_or(Error::Invalid("each frame needs a midline"))?;
    Midline::new([line[0], line[1]], [line[2], line[3]])
}

/// A table with `width` values for each frame, which `fill` writes from its number and its runs.
fn table<'py, T: Element + Default + Clone>(
    masks: &Masks<'py>,
    width: usize,
    fill: impl Fn(usize, &[[u16; 3]], &mut [T]) -> rima_core::Result<()> + Sync,
) -> PyResult<Bound<'py, PyArray2<T>>> {
    let py = masks.runs.py();
    let (runs, offsets) = (rows(&masks.runs)?, masks.offsets.as_slice()?);
    let frames = offsets.len().saturating_sub(1);
    let mut values = vec![T::default(); frames * width];
    for (part, values) in values.chunks_mut(FRAMES_BETWEEN_SIGNAL_CHECKS * width).enumerate() {
        let first = part * FRAMES_BETWEEN_SIGNAL_CHECKS;
        py.detach(|| {
            (first..).zip(values.chunks_mut(width)).try_for_each(|(frame, row)| {
                let own = runs.get(offsets[frame] as usize..offsets[frame + 1] as usize);
                fill(frame, own.ok_or(Error::Invalid("the offsets do not fit the runs"))?, row)
            })
        })
        .map_err(value_error)?;
        py.check_signals()?;
    }
    PyArray1::from_vec(py, values).reshape([frames, width])
}

/// For each frame: area, mean row, mean column, row variance, covariance, column variance.
#[pyfunction]
fn moments(masks: Masks<'_>) -> PyResult<Bound<'_, PyArray2<f64>>> {
    table(&masks, 6, |_, runs, row| {
        let Moments { area, centre, covariance } = Moments::of(as_runs(runs));
        row[0] = area;
        row[1..3].copy_from_slice(&centre);
        row[3..].copy_from_slice(&covariance);
        Ok(())
    })
}

/// For each frame: the areas on the positive and negative side, and the reach along the midline.
#[pyfunction]
fn sides<'py>(
    masks: Masks<'py>,
    midlines: PyReadonlyArray2<'py, f64>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let lines = rows(&midlines)?;
    table(&masks, 4, |frame, runs, row| {
        let Sides { areas, reach } = Sides::of(as_runs(runs), &midline(lines, frame)?);
        row.copy_from_slice([areas, reach].as_flattened());
        Ok(())
    })
}

/// For each frame: the positive and the negative side's edge at each position in turn.
#[pyfunction]
fn edges<'py>(
    masks: Masks<'py>,
    midlines: PyReadonlyArray2<'py, f64>,
    positions: usize,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    if !(1..=MOST_POSITIONS).contains(&positions) {
        let rule = format!("positions must be from 1 to {MOST_POSITIONS}, got {positions}");
        return Err(Refusal::new_err(rule));
    }
    let lines = rows(&midlines)?;
    table(&masks, 2 * positions, |frame, runs, row| {
        geometry::edges(as_runs(runs), &midline(lines, frame)?, row.as_chunks_mut().0);
        Ok(())
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(moments, module)?)?;
    module.add_function(wrap_pyfunction!(sides, module)?)?;
    module.add_function(wrap_pyfunction!(edges, module)?)
}
