//! Koç and Çiloğlu's method, and the baseline that they compare it with.
//!
//! Steps and equations are numbered as in "Automatic Segmentation of High Speed Video Images of
//! Vocal Folds", Journal of Applied Mathematics, 2014, doi:10.1155/2014/818415.

mod contrast;
mod locate;
mod planar;
mod rayleigh;
mod region;
mod slice;

pub use locate::{Location, Locator};
pub use planar::{BINS_PER_REFLECTANCE, Planar, PlanarModel, PlanarSurvey};
pub use rayleigh::Rayleigh;

/// What the paper leaves to its user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanarSettings {
    /// Whether the glottis is located after the contrast transform of eq. 7.
    pub contrast_transform: bool,
    /// The variation image is cut at μ + `k` σ of its row and column maxima.
    pub k: f64,
    /// The side of the median filter on the variation image: odd, from 1 to 31.
    pub median_size: usize,
    /// The share of the last block's histogram that the next one keeps, from 0 to under 1.
    /// [`Rayleigh`] has no such histogram.
    pub history: f64,
}

impl Default for PlanarSettings {
    fn default() -> Self {
        Self { contrast_transform: true, k: 1.0, median_size: 9, history: 0.25 }
    }
}

#[cfg(test)]
mod tests;
