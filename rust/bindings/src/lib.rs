//! `rima._core`: checks arrays, releases the GIL and spreads the core's work over threads.

use pyo3::prelude::*;

mod geometry;
mod glottis;
mod kernels;
mod support;
mod threshold;

type Register = fn(&Bound<'_, PyModule>) -> PyResult<()>;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Refusal", py.get_type::<support::Refusal>())?;
    let parts: [(&str, Register); 5] = [
        ("geometry", geometry::register),
        ("glottis", glottis::register),
        ("kernels", kernels::register),
        ("simd", support::simd::register),
        ("threshold", threshold::register),
    ];
    let loaded = py.import("sys")?.getattr("modules")?;
    for (name, register) in parts {
        let full_name = format!("rima._core.{name}");
        let part = PyModule::new(py, &full_name)?;
        register(&part)?;
        module.add(name, &part)?;
        loaded.set_item(full_name, part)?;
    }
    Ok(())
}
