//! Finding the glottis in a recording.
//!
//! Choose a [`Method`] from [`adaptive`] or [`paper`]. Give it to [`segment`] with a whole
//! recording, or to a [`GlottisStream`] that takes frames as a camera delivers them.

pub mod adaptive;
mod method;
pub mod paper;
mod recording;
mod stream;
#[cfg(test)]
mod toy;

pub use method::{Decision, Method, Progress, Status, Verdict};
pub use recording::{BLOCK_FRAMES, Block, FEWEST_FRAMES, SHORT_BLOCK_FRAMES, blocks, segment};
pub use stream::{GlottisStream, Pace};
