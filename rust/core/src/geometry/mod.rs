//! From a mask's runs to its moments, its two sides and the edges of the folds.
//!
//! A pixel is a unit square around its (row, column), so every result holds at any tilt.

mod edges;
mod midline;
mod moments;
mod sides;

pub use edges::edges;
pub use midline::Midline;
pub use moments::Moments;
pub use sides::Sides;
