//! Masks with one bit for each pixel.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

use crate::kernels::runs::{Flat, WORD, less_bits};
use crate::{Level, Pixel, Rect, Shape, Video};

/// The pixels that are gathered at a time from a strided mask.
const STRIP_PIXELS: usize = 1 << 14;

/// Lines of bits. Each has at least one clear bit after it, so no run goes on into the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bits {
    pub(super) shape: Shape,
    /// With a clear word before the first line and after the last.
    pub(super) words: Vec<u64>,
}

impl Bits {
    fn clear(shape: Shape) -> Self {
        Self { shape, words: vec![0; shape.rows * (shape.columns / WORD + 1) + 2] }
    }

    /// The words from one line to the next.
    pub(super) fn stride(&self) -> usize {
        self.shape.columns / WORD + 1
    }

    /// The pixels that are not zero, with a line for each row of each frame.
    pub fn nonzero<P: Pixel>(level: Level, mask: Video<'_, P>) -> Self {
        let Shape { rows, columns } = mask.shape();
        let mut bits = Self::clear(Shape::new(mask.len() * rows, columns));
        let (stride, strip_rows) = (bits.stride(), STRIP_PIXELS.div_ceil(columns));
        let mut buffer = Vec::new();
        for (index, words) in
            bits.words[1..].chunks_exact_mut(rows * stride).enumerate().take(mask.len())
        {
            for (top, words) in (0..).step_by(strip_rows).zip(words.chunks_mut(strip_rows * stride))
            {
                let strip =
                    Rect { top, left: 0, bottom: top + words.len() / stride, right: columns };
                let strip = mask.frame(index).grey(level, strip, &mut buffer);
                dispatch!(level, simd => {
                    for (row, words) in words.chunks_exact_mut(stride).enumerate() {
                        let row = strip.row(row);
                        for (at, word) in words[..columns.div_ceil(WORD)].iter_mut().enumerate() {
                            *word = less_bits(simd, Flat(P::default()), row, at * WORD, columns);
                        }
                    }
                });
            }
        }
        bits
    }

    /// Lines as columns. This is far quicker than transposing the pixels.
    pub fn transposed(&self) -> Self {
        let Shape { rows, columns } = self.shape;
        let mut turned = Self::clear(Shape::new(columns, rows));
        let (stride, turned_stride) = (self.stride(), turned.stride());
        for top in (0..rows).step_by(WORD) {
            for left in (0..columns).step_by(WORD) {
                let mut tile = [0; WORD];
                for (word, row) in tile.iter_mut().zip(top..rows) {
                    *word = self.words[1 + row * stride + left / WORD];
                }
                if tile != [0; WORD] {
                    transpose(&mut tile);
                    for (word, column) in tile.into_iter().zip(left..columns) {
                        turned.words[1 + column * turned_stride + top / WORD] = word;
                    }
                }
            }
        }
        turned
    }
}

/// Swaps the corner blocks of the tile, then those of its quarters, and so on.
fn transpose(tile: &mut [u64; WORD]) {
    for side in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << side) + 1);
        for block in tile.chunks_exact_mut(2 * side) {
            let (upper, lower) = block.split_at_mut(side);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> side ^ *lower) & low_halves;
                *upper ^= difference << side;
                *lower ^= difference;
            }
        }
    }
}
