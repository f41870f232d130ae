//! Ctrl-C for a kernel that asks whether to go on.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

const TIME_BETWEEN_SIGNALS: Duration = Duration::from_millis(50);

/// Runs `work` without the GIL. Its argument turns false once a signal has raised an exception,
/// which is then returned.
pub fn interruptible<R: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut dyn FnMut() -> bool) -> R + Send,
) -> PyResult<R> {
    let (mut checked, mut signals) = (Instant::now(), Ok(()));
    let mut go_on = || {
        if signals.is_ok() && checked.elapsed() > TIME_BETWEEN_SIGNALS {
            (signals, checked) = (Python::attach(|py| py.check_signals()), Instant::now());
        }
        signals.is_ok()
    };
    let result = py.detach(|| work(&mut go_on));
    signals.map(|()| result)
}
