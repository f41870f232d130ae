//! The loops over pixels that the methods are built from.

pub mod classify;
pub mod components;
pub mod gmm;
pub mod grey;
pub mod histogram;
pub(crate) mod interpolate;
pub mod label;
pub(crate) mod lanes;
pub mod median;
pub mod morphology;
pub mod network;
pub mod runs;
pub mod unpack;
pub mod variation;
