//! Finding the glottis in a recording.

pub mod adaptive;
mod method;
pub mod paper;

pub use method::{Method, Progress, Status, Verdict};
