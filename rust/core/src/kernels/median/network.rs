//! A network of minima and maxima that selects the medians of a few windows, one below the other.
//!
//! The windows share most of their rows. The shared ones are merged once, the values that can no
//! longer be a median are dropped, and each half of the windows goes on from there.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crate::Shape;

/// Writes the minimum and the maximum of two strips. Each is named by its place in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub inputs: [u32; 2],
    pub outputs: [u32; 2],
}

/// Steps over a memory that starts with a patch of the image.
#[derive(Clone, Debug)]
pub(super) struct Network {
    pub window: Shape,
    pub patch: Shape,
    pub steps: Vec<Step>,
    /// Whether compiled code takes the place of the steps.
    pub in_registers: bool,
    /// Where each row's medians end up.
    pub medians: Vec<u32>,
    /// The elements of memory used.
    pub memory: usize,
}

impl Network {
    pub fn rectangle(window: Shape, strip: usize) -> Self {
        let band = (window.rows / 2).next_power_of_two().clamp(4, 32).min(1 << window.rows.ilog2());
        let mut builder = Builder::new(window, band, strip);
        let rows: Vec<_> = (0..builder.patch.rows)
            .map(|row| builder.sort((0..window.columns).map(|column| (row, column))))
            .collect();
        let rank = window.pixels() / 2;
        let medians = builder.select(&rows, window, 0..band, Vec::new(), rank);
        builder.finish(window, medians, strip)
    }

    /// Only the memory, for `band` windows at a time.
    pub fn in_registers(window: Shape, band: usize, strip: usize) -> Self {
        let patch = Builder::new(window, band, strip).patch;
        let first = patch.pixels().next_multiple_of(strip);
        let medians = (0..band).map(|row| (first + row * strip) as u32).collect();
        let memory = first + band * strip;
        Self { window, patch, steps: Vec::new(), in_registers: true, medians, memory }
    }

    pub fn scattered(window: Shape, pixels: &[(usize, usize)], strip: usize) -> Self {
        let mut builder = Builder::new(window, 1, strip);
        let median = builder.sort(pixels.iter().copied())[pixels.len() / 2];
        builder.finish(window, vec![median], strip)
    }
}

/// A pixel of the patch or, from the patch's size on, an output of a comparison.
type Value = u32;

struct Builder {
    patch: Shape,
    comparisons: Vec<[Value; 2]>,
}

impl Builder {
    fn new(window: Shape, band: usize, strip: usize) -> Self {
        let patch = Shape::new(window.rows + band - 1, window.columns + strip - 1);
        Self { patch, comparisons: Vec::new() }
    }

    fn compare(&mut self, a: Value, b: Value) -> [Value; 2] {
        let low = (self.patch.pixels() + 2 * self.comparisons.len()) as Value;
        self.comparisons.push([a, b]);
        [low, low + 1]
    }

    /// Batcher's odd-even merge, for sorted lists of any length.
    fn merge(&mut self, a: &[Value], b: &[Value]) -> Vec<Value> {
        match (a, b) {
            ([], only) | (only, []) => return only.to_vec(),
            (&[a], &[b]) => return self.compare(a, b).to_vec(),
            _ => {}
        }
        let every_other = |list: &[Value], first| -> Vec<Value> {
            list.iter().copied().skip(first).step_by(2).collect()
        };
        let even = self.merge(&every_other(a, 0), &every_other(b, 0));
        let odd = self.merge(&every_other(a, 1), &every_other(b, 1));
        let pairs = odd.len().min(even.len() - 1);
        let mut merged = vec![even[0]];
        for pair in 0..pairs {
            merged.extend(self.compare(odd[pair], even[pair + 1]));
        }
        merged.extend(odd[pairs..].iter().chain(&even[pairs + 1..]));
        merged
    }

    fn merge_all(&mut self, lists: &[Vec<Value>]) -> Vec<Value> {
        if lists.len() < 2 {
            return lists.concat();
        }
        let (a, b) = lists.split_at(lists.len() / 2);
        let (a, b) = (self.merge_all(a), self.merge_all(b));
        self.merge(&a, &b)
    }

    fn sort(&mut self, pixels: impl Iterator<Item = (usize, usize)>) -> Vec<Value> {
        let lists: Vec<_> = pixels
            .map(|(row, column)| vec![(row * self.patch.columns + column) as Value])
            .collect();
        self.merge_all(&lists)
    }

    /// The value of `rank` in each window that starts at a row of `tops`. `known` is what remains of
    /// the rows that they all share, or nothing at first.
    fn select(
        &mut self,
        rows: &[Vec<Value>],
        window: Shape,
        tops: Range<usize>,
        mut known: Vec<Value>,
        rank: usize,
    ) -> Vec<Value> {
        if known.is_empty() {
            known = self.merge_all(&rows[tops.end - 1..tops.start + window.rows]);
        }
        let unseen = (tops.len() - 1) * window.columns;
        let too_small = rank.saturating_sub(unseen);
        let candidates = &known[too_small..known.len().min(rank + 1)];
        if tops.len() == 1 {
            return candidates.to_vec();
        }
        let middle = tops.start + tops.len() / 2;
        let halves = [
            (tops.start..middle, middle - 1..tops.end - 1),
            (middle..tops.end, tops.start + window.rows..middle + window.rows),
        ];
        let mut medians = Vec::new();
        for (tops, more) in halves {
            let more = self.merge_all(&rows[more]);
            let known = self.merge(candidates, &more);
            medians.extend(self.select(rows, window, tops, known, rank - too_small));
        }
        medians
    }

    /// Walks backwards, leaving out what no median depends on and reusing memory.
    fn finish(self, window: Shape, medians: Vec<Value>, strip: usize) -> Network {
        let pixels = self.patch.pixels();
        let discard = pixels.next_multiple_of(strip);
        let mut places = Places {
            pixels,
            strip,
            of_output: vec![None; 2 * self.comparisons.len()],
            free: Vec::new(),
            end: discard + strip,
        };
        let medians = medians.into_iter().map(|value| places.of(value)).collect();
        let mut steps = Vec::new();
        for (index, inputs) in self.comparisons.iter().enumerate().rev() {
            let outputs = [places.of_output[2 * index], places.of_output[2 * index + 1]];
            if outputs != [None, None] {
                places.free.extend(outputs.iter().flatten());
                steps.push(Step {
                    inputs: inputs.map(|value| places.of(value)),
                    outputs: outputs.map(|place| place.unwrap_or(discard as u32)),
                });
            }
        }
        steps.reverse();
        Network {
            window,
            patch: self.patch,
            steps,
            in_registers: false,
            medians,
            memory: places.end,
        }
    }
}

struct Places {
    pixels: usize,
    strip: usize,
    of_output: Vec<Option<u32>>,
    free: Vec<u32>,
    end: usize,
}

impl Places {
    fn of(&mut self, value: Value) -> u32 {
        let Some(output) = (value as usize).checked_sub(self.pixels) else { return value };
        *self.of_output[output].get_or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.end += self.strip;
                (self.end - self.strip) as u32
            })
        })
    }
}
