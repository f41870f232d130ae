//! Frames' results, gathered in the form that NumPy takes over without a copy.

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use rima_core::Run;
use rima_core::glottis::{Decision, Verdict};

/// Runs, offsets, areas and confidences.
pub type Arrays<'py> = (
    Bound<'py, PyArray2<u16>>,
    Bound<'py, PyArray1<i64>>,
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<f32>>,
);

#[derive(Default)]
pub struct Decided {
    runs: Vec<[u16; 3]>,
    run_counts: Vec<u32>,
    areas: Vec<f64>,
    confidences: Vec<f32>,
}

impl Decided {
    pub fn push(&mut self, mask: &[Run], verdict: Verdict) {
        self.runs.extend(mask.iter().map(|run| [run.row, run.start, run.stop]));
        self.run_counts.push(mask.len() as u32);
        self.areas.push(Decision { frame: 0, verdict, mask }.area().map_or(f64::NAN, f64::from));
        self.confidences.push(verdict.confidence);
    }

    pub fn append(&mut self, later: Self) {
        self.runs.extend(later.runs);
        self.run_counts.extend(later.run_counts);
        self.areas.extend(later.areas);
        self.confidences.extend(later.confidences);
    }

    pub fn into_arrays(self, py: Python<'_>) -> PyResult<Arrays<'_>> {
        let mut offsets = vec![0];
        offsets.extend(self.run_counts.iter().scan(0, |total, &count| {
            *total += i64::from(count);
            Some(*total)
        }));
        let shape = [self.runs.len(), 3];
        Ok((
            self.runs.into_flattened().into_pyarray(py).reshape(shape)?,
            offsets.into_pyarray(py),
            self.areas.into_pyarray(py),
            self.confidences.into_pyarray(py),
        ))
    }
}
