//! Borrowed one-channel images, and the sizes and boxes that describe them.

use core::fmt;

use crate::{Error, Result};

/// The size of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// The height.
    pub rows: usize,
    /// The width.
    pub columns: usize,
}

impl Shape {
    /// A shape of `rows` by `columns`.
    pub const fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns }
    }

    /// The number of pixels.
    pub const fn pixels(self) -> usize {
        self.rows.saturating_mul(self.columns)
    }

    /// The box that covers the whole image.
    pub const fn whole(self) -> Rect {
        Rect { top: 0, left: 0, bottom: self.rows, right: self.columns }
    }

    /// Passes `rect` on if it holds a pixel and lies inside this shape.
    pub fn check(self, rect: Rect) -> Result<Rect> {
        let inside = rect.bottom <= self.rows && rect.right <= self.columns;
        if inside && rect.top < rect.bottom && rect.left < rect.right {
            Ok(rect)
        } else {
            Err(Error::BoxOutsideFrame { rect, frame: self })
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.columns)
    }
}

/// The rows `top..bottom` and columns `left..right`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first row.
    pub top: usize,
    /// The first column.
    pub left: usize,
    /// One past the last row.
    pub bottom: usize,
    /// One past the last column.
    pub right: usize,
}

impl Rect {
    /// The box's size.
    pub const fn shape(self) -> Shape {
        Shape::new(self.bottom - self.top, self.right - self.left)
    }
}

/// A borrowed image whose rows are contiguous and may lie apart.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a, T> {
    data: &'a [T],
    shape: Shape,
    stride: usize,
}

impl<'a, T> Image<'a, T> {
    /// Views `data`, row after row, as an image.
    pub fn new(data: &'a [T], shape: Shape) -> Result<Self> {
        if data.len() != shape.pixels() {
            return Err(Error::Length { expected: shape.pixels(), found: data.len() });
        }
        Ok(Self::strided(data, shape, shape.columns))
    }

    pub(crate) fn strided(data: &'a [T], shape: Shape, stride: usize) -> Self {
        Self { data, shape, stride }
    }

    /// The image's size.
    #[inline(always)]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// One row. Panics, as a slice does, if there is no such row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [T] {
        &self.data[row * self.stride..][..self.shape.columns]
    }

    /// The part inside `rect`.
    pub fn crop(&self, rect: Rect) -> Result<Self> {
        self.shape.check(rect)?;
        let data = &self.data[rect.top * self.stride + rect.left..];
        Ok(Self::strided(data, rect.shape(), self.stride))
    }
}
