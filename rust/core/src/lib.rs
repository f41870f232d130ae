#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod error;
mod frame;
pub mod geometry;
pub mod glottis;
mod image;
pub mod kernels;
mod pixel;
mod run;
pub mod simd;
pub mod threshold;

pub use error::{Error, Result};
pub use frame::{Frame, Layout, Video};
pub use image::{Image, Rect, Shape};
pub use pixel::Pixel;
pub use run::Run;
pub use simd::Level;
