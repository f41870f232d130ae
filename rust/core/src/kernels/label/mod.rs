//! Label images of connected components, in any number of dimensions.
//!
//! Components are numbered from 1 in the reading order of their first pixels, as SciPy's are. The
//! mask is held as bits, so that 64 pixels are compared at once and only the places where two runs
//! first touch are visited.

mod bits;

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::dispatch;

pub use bits::Bits;

use super::components::{number, unite};
use super::runs::WORD;
use crate::{Error, Level, Result};

/// The labels that are cleared at a time, few enough to be in the cache when they are painted.
const CLEARED_AHEAD: usize = 1 << 12;
/// The words of the mask that are worked on before the caller is asked whether to go on.
const WORDS_A_TURN: usize = 1 << 14;

/// Writes each pixel's component, or 0, into `out`, and returns how many components there are.
///
/// `sizes` is the mask's shape; its last axis runs along the lines of `mask`. `structure` says which
/// of the 3 x 3 x ... pixels around one are its neighbours, and must be symmetric about its centre.
/// `go_on` is asked now and then, and ends the work with an error by returning false.
///
/// ```
/// use rima_core::kernels::label::{Bits, label};
/// use rima_core::{Shape, Video, simd};
///
/// let mask = Bits::nonzero(simd::best(), Video::new(&[1u8, 0, 1, 0, 1, 1], Shape::new(2, 3))?);
/// let cross = [0, 1, 0, 1, 1, 1, 0, 1, 0].map(|neighbour| neighbour == 1);
/// let mut labels = [0; 6];
/// assert_eq!(label(simd::best(), &mask, &[2, 3], &cross, &mut labels, &mut || true)?, 2);
/// assert_eq!(labels, [1, 0, 2, 0, 2, 2]);
/// # Ok::<(), rima_core::Error>(())
/// ```
pub fn label(
    level: Level,
    mask: &Bits,
    sizes: &[usize],
    structure: &[bool],
    out: &mut [i32],
    go_on: &mut dyn FnMut() -> bool,
) -> Result<usize> {
    let (expected, found) = (mask.shape.pixels(), out.len());
    let pixels = sizes.iter().fold(1usize, |pixels, &size| pixels.saturating_mul(size));
    if sizes.last() != Some(&mask.shape.columns) || pixels != expected {
        return Err(Error::Invalid("the sizes must be those of the mask"));
    }
    if found != expected {
        return Err(Error::Length { expected, found });
    }
    if 3usize.checked_pow(sizes.len() as u32) != Some(structure.len()) {
        return Err(Error::Invalid(
            "the structure must have 3 elements along each axis of the mask",
        ));
    }
    if !structure.iter().eq(structure.iter().rev()) {
        return Err(Error::Invalid("the structure must be symmetric about its centre"));
    }
    let leading = &sizes[..sizes.len() - 1];
    let neighbours = Neighbour::all(leading, structure, mask.stride());
    let mut turns = Turns { words: 0, go_on };
    dispatch!(level, _simd => {
        let (runs, count) = Runs::find(mask, structure[structure.len() / 2 - 1])?;
        // Node 0 is the background, and stays first when the sets are numbered.
        let mut parents: Vec<u32> = (0..=count).collect();
        runs.connect(leading, &neighbours, &mut parents, &mut turns)?;
        let components = number(&mut parents) - 1;
        runs.paint(&parents, out, &mut turns)?;
        Ok(components)
    })
}

/// The work done since the caller was last asked.
struct Turns<'a> {
    words: usize,
    go_on: &'a mut dyn FnMut() -> bool,
}

impl Turns<'_> {
    #[inline(always)]
    fn spend(&mut self, words: usize) -> Result<()> {
        self.words += words;
        if self.words >= WORDS_A_TURN {
            self.words = 0;
            if !(self.go_on)() {
                return Err(Error::Invalid("the labelling was stopped"));
            }
        }
        Ok(())
    }
}

/// An earlier line that a line can touch.
struct Neighbour {
    words_back: usize,
    /// A bit for each axis on which it lies before the line, and for each on which it lies after.
    before: u64,
    after: u64,
    /// Whether a pixel touches that line's pixel on its left, straight across, and on its right.
    touches: [bool; 3],
}

impl Neighbour {
    fn all(leading: &[usize], structure: &[bool], stride: usize) -> Vec<Self> {
        let earlier = &structure.as_chunks::<3>().0[..structure.len() / 6];
        let describe = |(mut digits, &touches): (usize, &[bool; 3])| {
            let mut neighbour = Self { words_back: 0, before: 0, after: 0, touches };
            let mut step = stride;
            for (axis, size) in leading.iter().enumerate().rev() {
                neighbour.before |= u64::from(digits % 3 == 0) << axis;
                neighbour.after |= u64::from(digits % 3 == 2) << axis;
                neighbour.words_back =
                    (neighbour.words_back.wrapping_add(step)).wrapping_sub(digits % 3 * step);
                (digits, step) = (digits / 3, step * size);
            }
            neighbour
        };
        earlier
            .iter()
            .enumerate()
            .filter(|(_, touches)| touches.contains(&true))
            .map(describe)
            .collect()
    }
}

/// The runs of a mask, numbered from 1.
struct Runs<'a> {
    mask: &'a Bits,
    /// All ones if pixels join along a line. Otherwise zero, and each pixel is a run.
    joined: u64,
    /// How many runs start before each word.
    earlier: Vec<u32>,
}

/// One word of a mask.
#[derive(Clone, Copy)]
struct Word {
    bits: u64,
    /// Each pixel's left neighbour.
    left: u64,
    starts: u64,
    earlier: u32,
}

impl Word {
    /// The last run to start within the bits `upto`, or before them.
    #[inline(always)]
    fn run(self, upto: u64) -> u32 {
        self.earlier + (self.starts & upto).count_ones()
    }
}

/// For each set bit, that bit and all below it.
#[inline(always)]
fn each_bit(mut bits: u64, mut visit: impl FnMut(u64)) {
    while bits != 0 {
        visit(bits ^ (bits - 1));
        bits &= bits - 1;
    }
}

impl<'a> Runs<'a> {
    #[inline(always)]
    fn find(mask: &'a Bits, joined: bool) -> Result<(Self, u32)> {
        let joined = if joined { u64::MAX } else { 0 };
        let mut runs = Self { mask, joined, earlier: vec![0; mask.words.len()] };
        let mut count = 0;
        for at in 1..mask.words.len() {
            runs.earlier[at] = count as u32;
            count += u64::from(runs.word(at).starts.count_ones());
        }
        let count =
            i32::try_from(count).map_err(|_| Error::Invalid("the mask has over 2³¹ runs"))?;
        Ok((runs, count as u32))
    }

    #[inline(always)]
    fn word(&self, at: usize) -> Word {
        let bits = self.mask.words[at];
        let left = bits << 1 | self.mask.words[at - 1] >> (WORD - 1);
        Word { bits, left, starts: bits & !(left & self.joined), earlier: self.earlier[at] }
    }

    /// Joins the runs that touch, one plane of the last two axes after another.
    #[inline(always)]
    fn connect(
        &self,
        leading: &[usize],
        neighbours: &[Neighbour],
        parents: &mut [u32],
        turns: &mut Turns<'_>,
    ) -> Result<()> {
        let Some((&lines, outer)) = leading.split_last() else { return Ok(()) };
        let stride = self.mask.stride();
        for plane in 0..outer.iter().product() {
            let (mut first, mut last, mut rest) = (0, 0, plane);
            for (axis, size) in outer.iter().enumerate().rev() {
                first |= u64::from(rest % size == 0) << axis;
                last |= u64::from(rest % size + 1 == *size) << axis;
                rest /= size;
            }
            turns.spend(neighbours.len())?;
            let mut fresh = self.joined;
            for neighbour in
                neighbours.iter().filter(|line| line.before & first | line.after & last == 0)
            {
                let start = plane * lines + (neighbour.before >> outer.len()) as usize;
                let stop = (plane + 1) * lines - (neighbour.after >> outer.len()) as usize;
                let end = 1 + stop * stride;
                for from in (1 + start * stride..end).step_by(WORDS_A_TURN) {
                    let words = from..end.min(from + WORDS_A_TURN);
                    turns.spend(words.len())?;
                    for at in words {
                        // In a sparse mask this is seldom true, which a processor predicts well.
                        let other = self.mask.words[at - neighbour.words_back];
                        if self.mask.words[at] & (other | other << 1 | other >> 1 | 1 | 1 << 63)
                            != 0
                        {
                            self.connect_word(at, neighbour, fresh, parents);
                        }
                    }
                }
                fresh = 0;
            }
        }
        Ok(())
    }

    /// `fresh` is all ones if no run that starts in this word has been joined to another yet.
    #[inline(always)]
    fn connect_word(&self, at: usize, neighbour: &Neighbour, fresh: u64, parents: &mut [u32]) {
        let other_at = at - neighbour.words_back;
        let (own, other) = (self.word(at), self.word(other_at));
        let [to_left, across, to_right] = neighbour.touches;
        // Where runs also touch straight across, their corners add nothing.
        let implied = if across { self.joined } else { 0 };
        if across {
            let contacts = own.bits & other.bits & !(own.left & other.left & self.joined);
            // A carry ripples from each run's start to its first contact, which needs no search.
            let firsts = (own.bits & !contacts).wrapping_add(own.starts) & contacts & fresh;
            each_bit(firsts, |upto| {
                parents[own.run(upto) as usize] = parents[other.run(upto) as usize]
            });
            each_bit(contacts & !firsts, |upto| unite(parents, own.run(upto), other.run(upto)));
        }
        if to_left {
            let contacts = own.bits & other.left & !((own.left | other.bits) & implied);
            each_bit(contacts, |upto| unite(parents, own.run(upto), other.run(upto >> 1)));
        }
        if to_right {
            let next = self.mask.words[other_at + 1] << (WORD - 1) | other.bits >> 1;
            let own_next = self.mask.words[at + 1] << (WORD - 1) | own.bits >> 1;
            let contacts = own.bits & next & !((own_next | other.bits) & implied);
            let next_starts = next & !(other.bits & self.joined);
            let other = Word { starts: next_starts, earlier: other.run(1), ..other };
            each_bit(contacts, |upto| unite(parents, own.run(upto), other.run(upto)));
        }
    }

    #[inline(always)]
    fn paint(&self, labels: &[u32], out: &mut [i32], turns: &mut Turns<'_>) -> Result<()> {
        let (stride, columns) = (self.mask.stride(), self.mask.shape.columns);
        let mut cleared = 0;
        for (line, words) in
            self.mask.words[1..].chunks_exact(stride).enumerate().take(self.mask.shape.rows)
        {
            turns.spend(stride)?;
            if cleared < (line + 1) * columns {
                let end = out.len().min((line + 1) * columns + CLEARED_AHEAD);
                out[cleared..end].fill(0);
                cleared = end;
            }
            for (index, &bits) in words.iter().enumerate().filter(|(_, bits)| **bits != 0) {
                let word = self.word(1 + line * stride + index);
                let out = &mut out[line * columns + index * WORD..];
                let mut run = word.run(bits ^ (bits - 1)) as usize;
                let mut starts = word.starts | bits & 1;
                let mut ends = bits & !(bits >> 1 & self.joined);
                while starts != 0 {
                    let (start, end) = (starts.trailing_zeros(), ends.trailing_zeros());
                    paint_run(
                        &mut out[start as usize..],
                        (end + 1 - start) as usize,
                        labels[run] as i32,
                    );
                    (starts, ends, run) = (starts & (starts - 1), ends & (ends - 1), run + 1);
                }
            }
        }
        Ok(())
    }
}

/// Sets the first of `out` to `label`, and may clear some that follow. Stores of a fixed size that
/// overshoot and are undone are quicker than one of the exact length.
#[inline(always)]
fn paint_run(out: &mut [i32], length: usize, label: i32) {
    const STORE: usize = 16;
    if out.len() < length + STORE {
        return out[..length].fill(label);
    }
    out[..STORE].fill(label);
    if length > STORE {
        for at in [STORE, 2 * STORE, 3 * STORE] {
            out[at.min(length - STORE)..][..STORE].fill(label);
        }
    }
    out[length..][..STORE].fill(0);
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::kernels::components::{Components, Connectivity};
    use crate::kernels::runs::{paint, push_nonzero};
    use crate::{Shape, Video};

    #[test]
    fn stops_when_told_to() {
        let (level, mask) = (crate::simd::best(), vec![1u8; 2 * WORDS_A_TURN]);
        let bits = Bits::nonzero(level, Video::new(&mask, Shape::new(WORDS_A_TURN, 2)).unwrap());
        let mut labels = vec![0; mask.len()];
        for go_on in [true, false] {
            let found =
                label(level, &bits, &[WORDS_A_TURN, 2], &[true; 9], &mut labels, &mut || go_on);
            assert_eq!(found.ok(), go_on.then_some(1));
        }
    }

    #[test]
    fn agrees_with_labelling_runs() {
        let shape = Shape::new(70, 131);
        let random = |at: usize| (at as u32).wrapping_pow(2).wrapping_mul(2_654_435_761) >> 24;
        let mask: Vec<u8> = (0..shape.pixels()).map(|at| u8::from(random(at) < 115)).collect();
        for (connectivity, corner) in [(Connectivity::Four, false), (Connectivity::Eight, true)] {
            let (mut runs, mut expected) = (Vec::new(), vec![0; mask.len()]);
            for (row, pixels) in mask.chunks(shape.columns).enumerate() {
                dispatch!(crate::simd::best(), simd => push_nonzero(simd, pixels, row, 0, &mut runs));
            }
            let mut components = Components::default();
            let (numbers, count) = components.label(&runs, connectivity);
            for (run, number) in runs.iter().zip(numbers) {
                paint(&[*run], *number as i32 + 1, &mut expected, shape.columns);
            }
            let structure: [bool; 9] = core::array::from_fn(|at| corner || at % 2 == 1);
            for (_, level) in crate::simd::available() {
                let bits = Bits::nonzero(level, Video::new(&mask, shape).unwrap());
                assert_eq!(bits.transposed().transposed(), bits);
                let mut labels = vec![0; mask.len()];
                let found = label(level, &bits, &[70, 131], &structure, &mut labels, &mut || true);
                assert_eq!(found, Ok(count));
                assert_eq!(labels, expected);
            }
        }
    }
}
