//! The paper's two methods from their Python settings, and `planar`'s intermediate results.

use numpy::{Element, PyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rima_core::glottis::Method;
use rima_core::glottis::paper::{
    BINS_PER_REFLECTANCE, Planar, PlanarModel, PlanarSettings, Rayleigh,
};
use rima_core::{Pixel, Rect, Shape};

use super::Task;
use crate::support::arrays::{AnyFrames, video};
use crate::support::simd::level;
use crate::support::{Refusal, value_error};

fn read(settings: &Bound<'_, PyAny>) -> PyResult<PlanarSettings> {
    Ok(PlanarSettings {
        contrast_transform: settings.getattr("contrast_transform")?.extract()?,
        k: settings.getattr("k")?.extract()?,
        median_size: settings.getattr("median_size")?.extract()?,
        history: settings.getattr("history")?.extract()?,
    })
}

pub fn planar(shape: Shape, roi: Option<Rect>, settings: &Bound<'_, PyAny>) -> PyResult<Planar> {
    Planar::new(shape, roi, read(settings)?, level()).map_err(value_error)
}

pub fn rayleigh(
    shape: Shape,
    roi: Option<Rect>,
    settings: &Bound<'_, PyAny>,
) -> PyResult<Rayleigh> {
    Rayleigh::new(shape, roi, read(settings)?, level()).map_err(value_error)
}

enum AnyModel {
    U8(PlanarModel<u8>),
    U16(PlanarModel<u16>),
}

/// Makes `planar`'s models block after block, and shows what each was made from.
#[pyclass(module = "rima._core.glottis")]
pub struct PlanarInspector {
    method: Planar,
    model: AnyModel,
}

#[pymethods]
impl PlanarInspector {
    #[new]
    fn new(task: Task<'_>) -> PyResult<Self> {
        let (_, settings, [rows, columns], roi, bits) = task;
        let roi = roi.map(|[top, left, bottom, right]| Rect { top, left, bottom, right });
        let method = planar(Shape::new(rows, columns), roi, &settings)?;
        let model = match bits {
            8 => AnyModel::U8(Method::<u8>::new_model(&method)),
            _ => AnyModel::U16(Method::<u16>::new_model(&method)),
        };
        Ok(Self { method, model })
    }

    /// The next block's results by name. Those that it did not reach are left out.
    fn push<'py>(&mut self, block: AnyFrames<'py>) -> PyResult<Bound<'py, PyDict>> {
        match (&mut self.model, block) {
            (AnyModel::U8(model), AnyFrames::U8(block)) => inspect(&self.method, model, &block),
            (AnyModel::U16(model), AnyFrames::U16(block)) => inspect(&self.method, model, &block),
            _ => Err(Refusal::new_err("frames of 8 and of 16 bits cannot be mixed")),
        }
    }
}

fn inspect<'py, P: Pixel + Element>(
    method: &Planar,
    model: &mut PlanarModel<P>,
    block: &PyReadonlyArrayDyn<'py, P>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, block) = (block.py(), video(block)?);
    let survey = py.detach(|| {
        let mut survey = method.new_survey(block.len());
        let previous = std::mem::replace(model, Method::<P>::new_model(method));
        let mut scratch = Method::<P>::new_scratch(method);
        method.survey_whole(block, &mut survey, &mut scratch);
        method.join_whole(block, &mut survey, &previous, model, &mut scratch);
        survey
    });
    let found = PyDict::new(py);
    found.set_item("variation", PyArray1::from_slice(py, survey.locator.variation()))?;
    found.set_item("filtered", PyArray1::from_slice(py, survey.locator.filtered()))?;
    found.set_item("variation_threshold", survey.locator.threshold())?;
    if let Some(location) = survey.locator.location() {
        let Rect { top, left, bottom, right } = location.rect;
        found.set_item("box", (top, left, bottom, right))?;
        found.set_item("column", location.slice().left)?;
    }
    if let Some(mixture @ [dark, bright]) = model.mixture() {
        let bins = 0..model.histogram().len();
        let centres = bins.map(|bin| (bin as f64 + 0.5) / BINS_PER_REFLECTANCE);
        found.set_item("illumination", PyArray1::from_slice(py, survey.illumination()))?;
        found.set_item("reflectances", PyArray1::from_iter(py, centres))?;
        found.set_item("histogram", PyArray1::from_slice(py, model.histogram()))?;
        found.set_item("mixture", mixture.map(|part| [part.weight, part.mean, part.variance]))?;
        found.set_item("threshold", dark.crossing(bright))?;
    }
    Ok(found)
}
