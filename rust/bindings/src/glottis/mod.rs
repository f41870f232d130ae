//! `rima._core.glottis`: frames in, run-length masks out.

use pyo3::prelude::*;
use rima_core::glottis::{BLOCK_FRAMES, FEWEST_FRAMES, Pace, SHORT_BLOCK_FRAMES};
use rima_core::{Rect, Shape};

use crate::support::arrays::{AnyFrames, video};
use crate::support::{Refusal, value_error};
use decided::{Arrays, Decided};
use driver::{AnyDriver, Mode};

mod adaptive;
mod batch;
mod decided;
mod driver;
mod methods;
mod paper;

/// The method by name, its settings dataclass, the frames' shape, the box and the bits of a pixel.
type Task<'py> = (String, Bound<'py, PyAny>, [usize; 2], Option<[usize; 4]>, u32);

/// Segments the frames of one recording, which come in pieces.
#[pyclass(module = "rima._core.glottis")]
struct Segmenter {
    shape: Shape,
    driver: Option<AnyDriver>,
    decided: Decided,
}

#[pymethods]
impl Segmenter {
    /// For a recording whose pieces are whole blocks, but for the last.
    #[staticmethod]
    fn batch(task: Task<'_>, threads: usize) -> PyResult<Self> {
        Self::new(task, Mode::Batch { threads })
    }

    /// For a stream, whose pieces are of any length.
    #[staticmethod]
    fn live(task: Task<'_>, warmup_frames: usize) -> PyResult<Self> {
        Self::new(task, Mode::Live(Pace { warmup_frames, ..Pace::default() }))
    }

    /// Takes the next frames.
    fn push(&mut self, py: Python<'_>, frames: AnyFrames<'_>) -> PyResult<()> {
        let Self { shape, driver, decided } = self;
        match (driver.as_mut().ok_or_else(finished)?, frames) {
            (AnyDriver::U8(driver), AnyFrames::U8(frames)) => {
                let video = driver::of_shape(video(&frames)?, *shape)?;
                py.detach(|| driver.push(video, decided))
            }
            (AnyDriver::U16(driver), AnyFrames::U16(frames)) => {
                let video = driver::of_shape(video(&frames)?, *shape)?;
                py.detach(|| driver.push(video, decided))
            }
            _ => return Err(Refusal::new_err("frames of 8 and of 16 bits cannot be mixed")),
        }
        .map_err(value_error)
    }

    /// Decides the frames that still wait, and frees the method's memory.
    fn finish(&mut self, py: Python<'_>) -> PyResult<()> {
        let driver = self.driver.take().ok_or_else(finished)?;
        py.detach(|| match driver {
            AnyDriver::U8(driver) => driver.finish(&mut self.decided),
            AnyDriver::U16(driver) => driver.finish(&mut self.decided),
        })
        .map_err(value_error)
    }

    /// The runs, offsets, areas and confidences of the frames decided since the last call.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        std::mem::take(&mut self.decided).into_arrays(py)
    }
}

impl Segmenter {
    fn new((name, settings, [rows, columns], roi, bits): Task<'_>, mode: Mode) -> PyResult<Self> {
        let shape = Shape::new(rows, columns);
        let roi = roi.map(|[top, left, bottom, right]| Rect { top, left, bottom, right });
        let method = methods::named(&name, shape, roi, &settings)?;
        let driver = settings.py().detach(|| method.driver(mode, bits)).map_err(value_error)?;
        Ok(Self { shape, driver: Some(driver), decided: Decided::default() })
    }
}

fn finished() -> PyErr {
    Refusal::new_err("the stream has finished: make a new one for more frames")
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BLOCK_FRAMES", BLOCK_FRAMES)?;
    module.add("FEWEST_FRAMES", FEWEST_FRAMES)?;
    module.add("SHORT_BLOCK_FRAMES", SHORT_BLOCK_FRAMES)?;
    module.add_function(wrap_pyfunction!(adaptive::adaptive_constants, module)?)?;
    module.add_function(wrap_pyfunction!(adaptive::network_weights, module)?)?;
    module.add_function(wrap_pyfunction!(adaptive::run_network, module)?)?;
    module.add_class::<paper::PlanarInspector>()?;
    module.add_class::<Segmenter>()
}
