//! The crate's one error type.

use core::fmt;

use crate::{Rect, Shape};

/// Why an input was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A buffer's length does not fit its shape.
    Length {
        /// The elements that the shape needs.
        expected: usize,
        /// The elements given.
        found: usize,
    },
    /// A frame's shape is not the one agreed.
    Shape {
        /// The shape agreed.
        expected: Shape,
        /// The shape given.
        found: Shape,
    },
    /// A box is empty or reaches outside the frame.
    BoxOutsideFrame {
        /// The box given.
        rect: Rect,
        /// The frame's shape.
        frame: Shape,
    },
    /// A recording is too short.
    TooFewFrames {
        /// The fewest frames that would do.
        needed: usize,
        /// The frames given.
        found: usize,
    },
    /// A parameter or input breaks the rule stated.
    Invalid(&'static str),
}

/// The result of a call that checks its input.
pub type Result<T> = core::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { expected, found } => {
                write!(f, "the shape needs {expected} values, but the buffer has {found}")
            }
            Self::Shape { expected, found } => {
                write!(f, "expected frames of {expected}, got {found}")
            }
            Self::BoxOutsideFrame { rect, frame } => write!(
                f,
                "the box (top {}, left {}, bottom {}, right {}) is empty or outside the {frame} frame",
                rect.top, rect.left, rect.bottom, rect.right
            ),
            Self::TooFewFrames { needed, found } => {
                write!(f, "too few frames: at least {needed} are needed, got {found}")
            }
            Self::Invalid(rule) => f.write_str(rule),
        }
    }
}

impl core::error::Error for Error {}
