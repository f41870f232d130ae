//! `rima._core.simd`: the level in use, which tests and benchmarks can lower.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use pyo3::prelude::*;
use rima_core::Level;

use crate::support::Refusal;

static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(rima_core::simd::available);
static STEPS_BELOW_BEST: AtomicUsize = AtomicUsize::new(0);

fn chosen() -> (&'static str, Level) {
    LEVELS[LEVELS.len() - 1 - STEPS_BELOW_BEST.load(Ordering::Relaxed)]
}

/// The level to give to the core.
pub fn level() -> Level {
    chosen().1
}

/// The levels that this processor runs, the best one last.
#[pyfunction]
fn available() -> Vec<&'static str> {
    LEVELS.iter().map(|(name, _)| *name).collect()
}

/// The level in use.
#[pyfunction]
fn current() -> &'static str {
    chosen().0
}

/// Uses the named level from now on, in the whole process.
#[pyfunction]
fn select(name: &str) -> PyResult<()> {
    let steps = LEVELS.iter().rev().position(|(known, _)| *known == name).ok_or_else(|| {
        Refusal::new_err(format!("this processor runs {:?}, not {name:?}", available()))
    })?;
    STEPS_BELOW_BEST.store(steps, Ordering::Relaxed);
    Ok(())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(available, module)?)?;
    module.add_function(wrap_pyfunction!(current, module)?)?;
    module.add_function(wrap_pyfunction!(select, module)?)
}
