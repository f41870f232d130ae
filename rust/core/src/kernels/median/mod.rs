//! The median filter, equal to SciPy's with its default border.
//!
//! The image is reflected about its edges (`d c b a | a b c d | d c b a`). A window of `n` rows
//! starts `n / 2` rows above its pixel, and likewise for columns. Of an even number of values the
//! upper middle one is taken.

mod five;
mod network;
mod sliding;
pub(crate) mod three;

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, dispatch};

use crate::{Error, Image, Level, Result, Shape};
use network::Network;

/// The most pixels that a window may cover.
pub const MAX_WINDOW: usize = 1 << 16;

/// The neighbouring pixels that one step of the network handles. Wider strips spread the cost of
/// reading the step, but a 9x9 window's would no longer fit the first-level cache.
const STRIP_BYTES: usize = 256;
const CACHE_LINE: usize = 64;

/// The integers that can be filtered.
pub trait Sample: SimdIntElement + Send + Sync {}

impl<T: SimdIntElement + Send + Sync> Sample for T {}

/// A median filter, with all the memory that it needs.
///
/// ```
/// use rima_core::kernels::median::Median;
/// use rima_core::{Image, Shape, simd};
///
/// let image = Image::new(&[1u8, 1, 1, 1, 9, 1, 2, 2, 2], Shape::new(3, 3))?;
/// let mut last_two_rows = [0; 6];
/// Median::new(Shape::new(3, 3))?.filter_rows(simd::best(), image, 1, &mut last_two_rows)?;
/// assert_eq!(last_two_rows, [1, 1, 1, 2, 2, 2]);
/// # Ok::<(), rima_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Median<T> {
    plan: Plan,
    memory: Vec<T>,
}

#[derive(Clone, Debug)]
enum Plan {
    Three,
    Sliding,
    Network(Network),
}

impl<T: Sample> Median<T> {
    const STRIP: usize = STRIP_BYTES / size_of::<T>();

    /// A filter over a whole rectangle.
    pub fn new(window: Shape) -> Result<Self> {
        check_size(window)?;
        if window == Shape::new(3, 3) {
            return Ok(Self { plan: Plan::Three, memory: Vec::new() });
        }
        if window == Shape::new(5, 5) {
            return Ok(Self::running(Network::in_registers(window, five::ROWS, Self::STRIP)));
        }
        if window.rows == 1 && window.columns > Self::STRIP {
            let memory = vec![T::default(); window.columns];
            return Ok(Self { plan: Plan::Sliding, memory });
        }
        Ok(Self::running(Network::rectangle(window, Self::STRIP)))
    }

    /// A filter over the true pixels of `footprint`.
    pub fn with_footprint(footprint: Image<'_, bool>) -> Result<Self> {
        let window = check_size(footprint.shape())?;
        let chosen: Vec<_> = (0..window.rows)
            .flat_map(|row| (0..window.columns).map(move |column| (row, column)))
            .filter(|&(row, column)| footprint.row(row)[column])
            .collect();
        match chosen.len() {
            0 => Err(Error::Invalid("the footprint must hold at least one true value")),
            all if all == window.pixels() => Self::new(window),
            _ => Ok(Self::running(Network::scattered(window, &chosen, Self::STRIP))),
        }
    }

    fn running(network: Network) -> Self {
        let memory = vec![T::default(); network.memory + CACHE_LINE];
        Self { plan: Plan::Network(network), memory }
    }

    /// The rows that are filtered together. Asking for fewer takes as long.
    pub fn rows_at_once(&self) -> usize {
        match &self.plan {
            Plan::Three => three::ROWS,
            Plan::Sliding => 1,
            Plan::Network(network) => network.medians.len(),
        }
    }

    /// Fills `out` with whole rows of the filtered image, from `first_row` on. Allocates nothing.
    pub fn filter_rows(
        &mut self,
        level: Level,
        image: Image<'_, T>,
        first_row: usize,
        out: &mut [T],
    ) -> Result<()> {
        let shape = image.shape();
        check_rows(shape, first_row, out.len())?;
        if out.is_empty() {
            return Ok(());
        }
        match &self.plan {
            Plan::Three => three::filter_rows(level, image, first_row, out),
            Plan::Sliding => {
                for (row, out) in (first_row..).zip(out.chunks_exact_mut(shape.columns)) {
                    sliding::filter_row(image.row(row), &mut self.memory, out);
                }
            }
            Plan::Network(network) => {
                let aligned = self.memory.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
                Self::by_strips(level, network, &mut self.memory[aligned..], image, first_row, out);
            }
        }
        Ok(())
    }

    fn by_strips(
        level: Level,
        network: &Network,
        memory: &mut [T],
        image: Image<'_, T>,
        first_row: usize,
        out: &mut [T],
    ) {
        let (shape, window, band) = (image.shape(), network.window, network.medians.len());
        for (top, out) in (first_row..).step_by(band).zip(out.chunks_mut(band * shape.columns)) {
            for left in (0..shape.columns).step_by(Self::STRIP) {
                let corner = (
                    top as isize - (window.rows / 2) as isize,
                    left as isize - (window.columns / 2) as isize,
                );
                let width = Self::STRIP.min(shape.columns - left);
                copy_patch(image, corner, network.patch, width + window.columns - 1, memory);
                if network.in_registers {
                    dispatch!(level, simd => five::run::<_, T>(simd, network, width, memory));
                } else {
                    dispatch!(level, simd => Self::run(simd, network, memory));
                }
                for (out, &at) in out.chunks_exact_mut(shape.columns).zip(&network.medians) {
                    out[left..][..width].copy_from_slice(&memory[at as usize..][..width]);
                }
            }
        }
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, network: &Network, memory: &mut [T]) {
        let lanes = T::Native::<S>::LEN;
        for step in &network.steps {
            let [a, b] = step.inputs.map(|at| at as usize);
            let [low, high] = step.outputs.map(|at| at as usize);
            for vector in 0..Self::STRIP / lanes {
                let lane = vector * lanes;
                let a = T::Native::<S>::from_slice(
                    simd,
                    &memory[a..][..Self::STRIP][lane..lane + lanes],
                );
                let b = T::Native::<S>::from_slice(
                    simd,
                    &memory[b..][..Self::STRIP][lane..lane + lanes],
                );
                a.min(b).store_slice(&mut memory[low..][..Self::STRIP][lane..lane + lanes]);
                a.max(b).store_slice(&mut memory[high..][..Self::STRIP][lane..lane + lanes]);
            }
        }
    }
}

/// Checks that `length` pixels are whole rows of an image, from `first_row` on.
pub(crate) fn check_rows(shape: Shape, first_row: usize, length: usize) -> Result<()> {
    let room = shape.rows.saturating_sub(first_row) * shape.columns;
    if length > room || !length.is_multiple_of(shape.columns) {
        return Err(Error::Length { expected: room, found: length });
    }
    Ok(())
}

fn check_size(window: Shape) -> Result<Shape> {
    if (1..=MAX_WINDOW).contains(&window.pixels()) {
        Ok(window)
    } else {
        Err(Error::Invalid("the median's window must cover 1 to 65,536 pixels"))
    }
}

/// Copies the first `width` columns of the patch whose top left is at `corner`.
fn copy_patch<T: Copy>(
    image: Image<'_, T>,
    (top, left): (isize, isize),
    patch: Shape,
    width: usize,
    out: &mut [T],
) {
    let Shape { rows, columns } = image.shape();
    let start = (-left).max(0) as usize;
    let stop = width.min((columns as isize - left) as usize);
    for (row, out) in (top..).zip(out.chunks_exact_mut(patch.columns).take(patch.rows)) {
        let row = image.row(reflect(row, rows));
        out[start..stop].copy_from_slice(&row[left.max(0) as usize..][..stop - start]);
        for outside in (0..start).chain(stop..width) {
            out[outside] = row[reflect(left + outside as isize, columns)];
        }
    }
}

/// The index inside `0..length` that `index` mirrors.
pub(crate) fn reflect(index: isize, length: usize) -> usize {
    let mirrored = if index < 0 { -1 - index } else { index } as usize;
    let folded = if mirrored < 2 * length { mirrored } else { mirrored % (2 * length) };
    folded.min(2 * length - 1 - folded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_sorting(image: Image<'_, u32>, window: Shape, row: usize, column: usize) -> u32 {
        let around = |centre: usize, size: usize, length: usize| {
            (0..size).map(move |i| reflect((centre + i) as isize - (size / 2) as isize, length))
        };
        let mut values: Vec<u32> = around(row, window.rows, image.shape().rows)
            .flat_map(|row| {
                around(column, window.columns, image.shape().columns)
                    .map(move |column| image.row(row)[column])
            })
            .collect();
        values.sort_unstable();
        values[values.len() / 2]
    }

    #[test]
    fn equals_sorting_each_window() {
        let shape = Shape::new(7, 70);
        let pixels: Vec<u32> = (0..490u32).map(|i| (i * i).wrapping_mul(2_654_435_761)).collect();
        let image = Image::new(&pixels, shape).unwrap();
        for (rows, columns) in [(1, 1), (3, 3), (5, 5), (2, 5), (6, 1), (9, 9), (17, 4), (1, 150)] {
            let window = Shape::new(rows, columns);
            let expected: Vec<_> =
                (70..490).map(|i| by_sorting(image, window, i / 70, i % 70)).collect();
            for (name, level) in crate::simd::available() {
                let mut out = [0; 420];
                Median::new(window).unwrap().filter_rows(level, image, 1, &mut out).unwrap();
                assert_eq!(out[..], expected, "{window} at {name}");
            }
        }
    }
}
