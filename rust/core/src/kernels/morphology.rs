//! Grey morphology with rectangles, and binomial smoothing.
//!
//! Every filter is a chain of sweeps that combine each pixel with the two at a distance from it.
//! A sweep runs over the image as one long row, so there is no border rule and no work per row:
//! a filter of radius `r` leaves the outer `r` pixels undefined, and the caller supplies a margin.
//! A rectangle of radius `r` takes log₃(2r + 1) sweeps each way.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::dispatch;

use crate::{Level, Pixel, Shape};

/// Half of a rectangle's size: it spans `2 * rows + 1` by `2 * columns + 1` pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Radius {
    /// The reach up and down.
    pub rows: usize,
    /// The reach left and right.
    pub columns: usize,
}

impl Radius {
    /// A radius of `rows` by `columns`.
    pub const fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns }
    }
}

/// What a filter makes of the pixels under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The darkest in a rectangle.
    Erode(Radius),
    /// The brightest in a rectangle.
    Dilate(Radius),
    /// Weights of 1, 2 and 1 on the pixels this many columns apart.
    BlurAcross(usize),
    /// Weights of 1, 2 and 1 on the pixels this many rows apart.
    BlurDown(usize),
}

/// An image with room for a fixed number of pixels, which filters read and write.
///
/// ```
/// use rima_core::kernels::morphology::{Filter, Plane, Radius};
/// use rima_core::{Shape, simd};
///
/// let [mut image, mut closed, mut spare] = [(); 3].map(|()| Plane::<u8>::with_capacity(7));
/// image.reset(Shape::new(1, 7)).copy_from_slice(&[5, 5, 6, 1, 8, 9, 9]);
/// let closing = [Filter::Dilate(Radius::new(0, 1)), Filter::Erode(Radius::new(0, 1))];
/// closed.filter_from(simd::best(), &image, &closing, &mut spare);
/// assert_eq!(closed.row(0)[2..5], [6, 6, 8]);
/// ```
#[derive(Clone, Debug)]
pub struct Plane<P> {
    pixels: Vec<P>,
    columns: usize,
    /// The stretch that the sweeps so far have written.
    written: Range<usize>,
}

impl<P: Pixel> Plane<P> {
    /// An empty plane with room for `capacity` pixels. Planes that work together need the same.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { pixels: vec![P::default(); capacity], columns: 0, written: 0..0 }
    }

    /// Takes on `shape`, and lends its pixels to be filled. Panics if there is no room for them.
    pub fn reset(&mut self, shape: Shape) -> &mut [P] {
        (self.columns, self.written) = (shape.columns, 0..shape.pixels());
        &mut self.pixels[..shape.pixels()]
    }

    /// The pixels of `rows`, one row after another.
    #[inline(always)]
    pub fn rows(&self, rows: Range<usize>) -> &[P] {
        &self.pixels[rows.start * self.columns..rows.end * self.columns]
    }

    /// One row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[P] {
        self.rows(row..row + 1)
    }

    /// Applies `filters` in turn.
    pub fn filter(&mut self, level: Level, filters: &[Filter], spare: &mut Self) {
        for (sweep, distance) in sweeps(filters, self.columns) {
            spare.sweep_from(level, self, sweep, distance);
            core::mem::swap(self, spare);
        }
    }

    /// Becomes `source` after `filters`.
    pub fn filter_from(
        &mut self,
        level: Level,
        source: &Self,
        filters: &[Filter],
        spare: &mut Self,
    ) {
        let mut sweeps = sweeps(filters, source.columns);
        let (sweep, distance) = sweeps.next().unwrap_or((Sweep::Least, 0));
        self.sweep_from(level, source, sweep, distance);
        for (sweep, distance) in sweeps {
            spare.sweep_from(level, self, sweep, distance);
            core::mem::swap(self, spare);
        }
    }

    fn sweep_from(&mut self, level: Level, source: &Self, sweep: Sweep, distance: usize) {
        let count = source.written.len().saturating_sub(2 * distance);
        self.columns = source.columns;
        if count == 0 {
            self.written = 0..0;
            return;
        }
        let first = source.written.start;
        self.written = first + distance..first + distance + count;
        let taps = [0, distance, 2 * distance].map(|tap| &source.pixels[first + tap..][..count]);
        let out = &mut self.pixels[self.written.clone()];
        dispatch!(level, _simd => match sweep {
            Sweep::Least => combine(out, taps, |a, b, c| a.min(b).min(c)),
            Sweep::Most => combine(out, taps, |a, b, c| a.max(b).max(c)),
            // One mean rounds up and one down, so that many sweeps do not brighten the image.
            Sweep::Blur => combine(out, taps, |a: P, b, c| {
                let invert = |level: P| P::narrow(!level.widen());
                mean_up(invert(mean_up(invert(a), invert(c))), b)
            }),
        });
    }
}

#[derive(Clone, Copy)]
enum Sweep {
    Least,
    Most,
    Blur,
}

/// Each sweep of `filters` with its distance in pixels, on an image of `columns` columns.
fn sweeps(filters: &[Filter], columns: usize) -> impl Iterator<Item = (Sweep, usize)> {
    let mut filters = filters.iter();
    let (mut sweep, mut wanted, mut reached) = (Sweep::Least, Radius::default(), Radius::default());
    // Three windows that abut make one of three times the size.
    let grow = |reached: &mut usize, wanted: usize| {
        let distance = (2 * *reached + 1).min(wanted - *reached);
        *reached += distance;
        distance
    };
    core::iter::from_fn(move || {
        loop {
            // Rows first: those sweeps shorten the stretch that the rest must cover.
            if reached.rows < wanted.rows {
                return Some((sweep, columns * grow(&mut reached.rows, wanted.rows)));
            }
            if reached.columns < wanted.columns {
                return Some((sweep, grow(&mut reached.columns, wanted.columns)));
            }
            (sweep, wanted) = match *filters.next()? {
                Filter::Erode(radius) => (Sweep::Least, radius),
                Filter::Dilate(radius) => (Sweep::Most, radius),
                Filter::BlurAcross(distance) => return Some((Sweep::Blur, distance)),
                Filter::BlurDown(distance) => return Some((Sweep::Blur, distance * columns)),
            };
            reached = Radius::default();
        }
    })
}

/// The mean of two levels, rounded up, which is one instruction in most instruction sets.
#[inline(always)]
pub(crate) fn mean_up<P: Pixel>(a: P, b: P) -> P {
    P::narrow((a.widen() + b.widen() + 1) >> 1)
}

#[inline(always)]
fn combine<P: Pixel>(out: &mut [P], [a, b, c]: [&[P]; 3], rule: impl Fn(P, P, P) -> P) {
    const CHUNK: usize = 64;
    let Some(last) = out.len().checked_sub(CHUNK) else {
        return (0..out.len()).for_each(|at| out[at] = rule(a[at], b[at], c[at]));
    };
    // Whole chunks only, all but the first and the last on a cache line of their own. They overlap.
    let mut next = CHUNK - out.as_ptr().addr() % CHUNK / size_of::<P>();
    let mut at = 0;
    loop {
        let (a, b, c) = (&a[at..at + CHUNK], &b[at..at + CHUNK], &c[at..at + CHUNK]);
        let mut chunk = [P::default(); CHUNK];
        for index in 0..CHUNK {
            chunk[index] = rule(a[index], b[index], c[index]);
        }
        out[at..at + CHUNK].copy_from_slice(&chunk);
        if at == last {
            return;
        }
        (at, next) = (next.min(last), next + CHUNK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rectangles_match_the_definition<P: Pixel>() {
        let shape = Shape::new(23, 71);
        let [mut image, mut out, mut spare] =
            [(); 3].map(|()| Plane::with_capacity(shape.pixels()));
        for (index, pixel) in (0u32..).zip(image.reset(shape)) {
            *pixel = P::narrow(index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 13);
        }
        for (_, level) in crate::simd::available() {
            for (rows, columns) in [(0, 0), (1, 0), (0, 2), (2, 5), (5, 14), (11, 35)] {
                let radius = Radius::new(rows, columns);
                for filter in [Filter::Erode(radius), Filter::Dilate(radius)] {
                    out.filter_from(level, &image, &[filter], &mut spare);
                    for row in rows..shape.rows - rows {
                        for column in columns..shape.columns - columns {
                            let window = (row - rows..=row + rows).flat_map(|row| {
                                &image.row(row)[column - columns..=column + columns]
                            });
                            let eroding = matches!(filter, Filter::Erode(_));
                            let expected = if eroding { window.min() } else { window.max() };
                            assert_eq!(Some(&out.row(row)[column]), expected);
                        }
                    }
                }
            }
        }
    }

    #[test]
    fn erosion_and_dilation_match_their_definition_at_both_depths() {
        rectangles_match_the_definition::<u8>();
        rectangles_match_the_definition::<u16>();
    }

    #[test]
    fn blurring_spreads_a_point_and_keeps_the_extremes() {
        let [mut image, mut spare] = [(); 2].map(|()| Plane::<u8>::with_capacity(9));
        image.reset(Shape::new(1, 9)).copy_from_slice(&[0, 0, 80, 0, 0, 0, 255, 255, 255]);
        image.filter(crate::simd::best(), &[Filter::BlurAcross(1)], &mut spare);
        assert_eq!(image.row(0)[1..8], [20, 40, 20, 0, 64, 191, 255]);
    }
}
