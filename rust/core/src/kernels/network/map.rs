//! A layer's values: the channels of each cell together, inside a border of zeros.

use alloc::vec::Vec;

use super::LANES;
use crate::Shape;

/// One cache line of channels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Vector(pub [f32; LANES]);

/// Where a map's cells lie among its vectors.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// The first vector of the border.
    pub origin: usize,
    pub shape: Shape,
    /// The vectors of one cell.
    pub depth: usize,
}

impl Layout {
    /// With room before it to be moved back `slack` times.
    #[inline(always)]
    pub fn new(shape: Shape, channels: usize, slack: usize) -> Self {
        let depth = channels / LANES;
        Self { origin: slack * (shape.columns + 3) * depth, shape, depth }
    }

    /// One row and one cell earlier.
    #[inline(always)]
    pub fn moved_back(self, channels: usize) -> Self {
        Self { origin: self.origin - self.line() - self.depth, depth: channels / LANES, ..self }
    }

    /// The vectors from one row to the next.
    #[inline(always)]
    pub fn line(self) -> usize {
        (self.shape.columns + 2) * self.depth
    }

    /// Where a cell's first vector is.
    #[inline(always)]
    pub fn at(self, (row, column): (usize, usize)) -> usize {
        self.origin + (row + 1) * self.line() + (column + 1) * self.depth
    }

    #[inline(always)]
    pub fn end(self) -> usize {
        self.origin + (self.shape.rows + 2) * self.line()
    }
}

pub struct Map {
    pub values: Vec<Vector>,
    pub layout: Layout,
}

impl Map {
    pub fn with_capacity(vectors: usize) -> Self {
        Self { values: Vec::with_capacity(vectors), layout: Layout::default() }
    }

    #[inline(always)]
    pub fn reset(&mut self, shape: Shape, channels: usize, slack: usize) {
        let layout = Layout::new(shape, channels, slack);
        if self.values.len() < layout.end() {
            self.values.resize(layout.end(), Vector::default());
        }
        self.adopt(layout);
    }

    /// Takes on `layout`, and clears its border.
    #[inline(always)]
    pub fn adopt(&mut self, layout: Layout) {
        self.layout = layout;
        let (values, line) = (&mut self.values[layout.origin..layout.end()], layout.line());
        values[..line].fill(Vector::default());
        values[(layout.shape.rows + 1) * line..].fill(Vector::default());
        for row in 1..layout.shape.rows + 2 {
            values[row * line - layout.depth..][..2 * layout.depth].fill(Vector::default());
        }
    }
}
