//! The histogram's shape, whatever its range: stretched over the levels in use, and blurred.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::Settings;
use super::rules::class_sums;

/// The cells that the levels in use are stretched over.
pub(super) const CELLS: usize = 256;
/// The width of each of the two boxes that blur it. Unlike a median, they keep a spike's weight.
const BLUR: usize = 10;
/// The share of the pixels at each end that does not count towards the range.
const TRIMMED: f64 = 0.001;
/// Up to this many levels are spikes. More, with gaps between them, are a coarse scale.
const FEW_LEVELS: usize = 8;

pub(super) struct Profile {
    pub heights: Vec<u64>,
    pub total: f64,
    low: usize,
    span: usize,
    /// The cells that blurring adds at each end.
    margin: usize,
}

/// A stretch of the profile, in cells.
pub(super) struct Moments {
    pub share: f64,
    pub mean: f64,
    pub variance: f64,
}

/// Valley `i` lies between the peaks `i` and `i + 1`.
pub(super) struct Humps {
    pub peaks: Vec<usize>,
    pub valleys: Vec<usize>,
}

impl Profile {
    /// `levels` are the occupied bins, at least two.
    pub fn new(histogram: &[u64], levels: &[usize]) -> Self {
        let levels = trim(histogram, levels);
        let (low, span) = (levels[0], levels[levels.len() - 1] - levels[0]);
        let blur = BLUR.max(((CELLS - 1) * usual_step(levels)).div_ceil(span));
        let mut heights = vec![0; CELLS + 2 * (blur - 1)];
        for &level in levels {
            heights[(level - low) * (CELLS - 1) / span] += histogram[level];
        }
        for _ in 0..2 {
            (1..heights.len()).for_each(|cell| heights[cell] += heights[cell - 1]);
            (blur..heights.len()).rev().for_each(|cell| heights[cell] -= heights[cell - blur]);
        }
        let total = heights.iter().sum::<u64>() as f64;
        Self { heights, total, low, span, margin: blur - 1 }
    }

    /// Where a level lies, which may be beyond either end.
    pub fn cell(&self, level: usize) -> isize {
        let stretched = (level as isize - self.low as isize) * (CELLS as isize - 1);
        stretched.div_euclid(self.span as isize) + self.margin as isize
    }

    /// The level in use that is nearest to a cell.
    pub fn level(&self, cell: usize) -> usize {
        let cell = cell.saturating_sub(self.margin).min(CELLS - 1);
        self.low + (cell * self.span + CELLS / 2) / (CELLS - 1)
    }

    /// The share of the pixels in one level's width of the profile, at a cell.
    pub fn density(&self, cell: isize) -> f64 {
        let height = self.heights[(cell.max(0) as usize).min(self.heights.len() - 1)];
        height as f64 * (CELLS - 1) as f64 / (self.total * self.span as f64)
    }

    pub fn moments(&self, cells: Range<usize>) -> Moments {
        let mut sums = [0.0; 3];
        for cell in cells {
            let (height, cell) = (self.heights[cell] as f64, cell as f64);
            sums = [sums[0] + height, sums[1] + height * cell, sums[2] + height * cell * cell];
        }
        let mean = sums[1] / sums[0];
        Moments { share: sums[0] / self.total, mean, variance: sums[2] / sums[0] - mean * mean }
    }

    /// The humps that deep valleys part, but for those both light and near the rest.
    pub fn humps(&self, settings: &Settings) -> Humps {
        let Humps { mut peaks, mut valleys } = self.turning_points(settings.valley_depth);
        let whole = self.moments(0..self.heights.len());
        while !valleys.is_empty() {
            let sums = class_sums(&self.heights, valleys.iter().copied());
            let is_minor = |&hump: &usize| {
                let share = sums[hump] as f64 / self.total;
                let distance = peaks[hump] as f64 - whole.mean;
                share <= settings.smallest_class
                    && share * distance * distance <= whole.variance / 4.0
            };
            let minor = (0..peaks.len()).filter(is_minor).min_by_key(|&hump| sums[hump]);
            let Some(hump) = minor else { break };
            // It joins the neighbour beyond its higher valley.
            let (left, right) = (hump.saturating_sub(1), hump.min(valleys.len() - 1));
            let left_is_higher = self.heights[valleys[left]] >= self.heights[valleys[right]];
            let valley = if left_is_higher { left } else { right };
            let first_stays = self.heights[peaks[valley]] >= self.heights[peaks[valley + 1]];
            valleys.remove(valley);
            peaks.remove(valley + usize::from(first_stays));
        }
        Humps { peaks, valleys }
    }

    fn turning_points(&self, depth: f64) -> Humps {
        let heights = &self.heights;
        let is_deep =
            |low: usize, high: usize| (heights[low] as f64) < (1.0 - depth) * heights[high] as f64;
        let (mut peaks, mut valleys) = (Vec::new(), Vec::new());
        let (mut highest, mut lowest) = (0, None);
        for (cell, &height) in heights.iter().enumerate() {
            match lowest {
                None if height > heights[highest] => highest = cell,
                None if is_deep(cell, highest) => lowest = Some(cell),
                Some(valley) if height < heights[valley] => lowest = Some(cell),
                Some(valley) if is_deep(valley, cell) => {
                    peaks.push(highest);
                    valleys.push(valley);
                    (highest, lowest) = (cell, None);
                }
                _ => {}
            }
        }
        peaks.push(highest);
        Humps { peaks, valleys }
    }
}

/// Leaves out the few extreme pixels, which would squeeze all the others into a few cells.
fn trim<'a>(histogram: &[u64], levels: &'a [usize]) -> &'a [usize] {
    let limit = (TRIMMED * histogram.iter().sum::<u64>() as f64) as u64;
    let extremes = |from_an_end: &mut dyn Iterator<Item = &usize>| {
        let mut sum = 0;
        let is_extreme = |&&level: &&usize| {
            sum += histogram[level];
            sum <= limit
        };
        from_an_end.take_while(is_extreme).count()
    };
    let kept = extremes(&mut levels.iter())..levels.len() - extremes(&mut levels.iter().rev());
    if kept.len() > 1 { &levels[kept] } else { levels }
}

/// The gap between levels that the blur must bridge: 257 for 8 bits stretched to 16, say.
fn usual_step(levels: &[usize]) -> usize {
    match levels.len() {
        2 => 0,
        ..=FEW_LEVELS => 1,
        count => {
            // The median gap, by counting upwards: it is nearly always 1.
            let at_most = |step| levels.windows(2).filter(|pair| pair[1] - pair[0] <= step).count();
            (1..).find(|&step| at_most(step) > (count - 1) / 2).unwrap_or(1)
        }
    }
}
