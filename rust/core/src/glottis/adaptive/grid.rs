//! The coarse grid of cells on which the glottis is looked for.

use core::ops::Range;

use crate::{Rect, Shape};

/// Black columns after each row of a map, wider than any closing, so that maps filter as one row.
pub const GUTTER: usize = 16;

/// The cells of a frame, without the outermost ring, where cameras put dark lines and text.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// A cell's side is `1 << shift` pixels.
    shift: u32,
    pub shape: Shape,
}

impl Grid {
    /// Cells of 4 pixels suit the usual cameras; tiny and huge frames get smaller and larger ones.
    pub fn new(frame: Shape) -> Self {
        let mut shift = if frame.pixels() < 128 * 128 { 1 } else { 2 };
        while frame.pixels() >> (2 * shift) > 20_000 {
            shift += 1;
        }
        let cells = |pixels: usize| (pixels >> shift).saturating_sub(2);
        Self { shift, shape: Shape::new(cells(frame.rows), cells(frame.columns)) }
    }

    /// A cell's side in pixels.
    pub fn cell(self) -> usize {
        1 << self.shift
    }

    /// The shape of a map, with its gutter.
    pub fn map(self) -> Shape {
        Shape::new(self.shape.rows, self.shape.columns + GUTTER)
    }

    /// Where a row's cells lie in a map.
    pub fn row(self, row: usize) -> Range<usize> {
        let first = row * self.map().columns;
        first..first + self.shape.columns
    }

    /// Where the cell nearest to a pixel lies in a map.
    #[inline(always)]
    pub fn index(self, (row, column): (usize, usize)) -> usize {
        let cell = |pixel: usize, cells: usize| (pixel >> self.shift).clamp(1, cells) - 1;
        cell(row, self.shape.rows) * self.map().columns + cell(column, self.shape.columns)
    }

    /// The middle pixel of a cell.
    pub fn centre(self, row: usize, column: usize) -> (usize, usize) {
        let middle = |cell: usize| ((cell + 1) << self.shift) + self.cell() / 2;
        (middle(row), middle(column))
    }

    /// Clears the cells of `map` that share no pixel with `rect`, and the gutter.
    pub fn clear_outside<T: Copy + Default>(self, rect: Rect, map: &mut [T]) {
        let columns = self.map().columns;
        let first = self.index((rect.top, rect.left));
        let last = self.index((rect.bottom - 1, rect.right - 1));
        for (row, cells) in map.chunks_exact_mut(columns).enumerate() {
            let inside = (first / columns..=last / columns).contains(&row);
            cells[..if inside { first % columns } else { columns }].fill(T::default());
            cells[last % columns + 1..].fill(T::default());
        }
    }
}
