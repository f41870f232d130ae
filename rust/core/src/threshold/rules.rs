//! From plateaus to thresholds: the paper's two rules, and the removal of nearly empty classes.

use alloc::vec::Vec;
use core::iter::once;
use core::ops::Range;

/// What the histogram does between two plateaus, or between one and an end of the scale.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Hump,
    Valley,
    Rising,
    Falling,
    Empty,
}

fn kind(heights: &[u64], gap: Range<usize>, margin: f64) -> Gap {
    let inside = heights[gap.clone()].iter();
    let (Some(&low), Some(&high)) = (inside.clone().min(), inside.max()) else { return Gap::Empty };
    let left = heights[gap.start.saturating_sub(1)];
    let right = heights[gap.end.min(heights.len() - 1)];
    if high.saturating_sub(left.max(right)) as f64 > margin {
        Gap::Hump
    } else if left.min(right).saturating_sub(low) as f64 > margin {
        Gap::Valley
    } else if right > left {
        Gap::Rising
    } else {
        Gap::Falling
    }
}

/// Rule 1: a plateau between a rise and a fall is one class with both. Rule 2: any other gap between
/// two plateaus is halved, unless it is a hump.
pub(super) fn apply(heights: &[u64], plateaus: &[[usize; 2]], limit: f64) -> Vec<usize> {
    // Gap `i` lies before plateau `i`.
    let starts = once(0).chain(plateaus.iter().map(|[_, last]| last + 1));
    let ends = plateaus.iter().map(|[first, _]| *first).chain(once(heights.len()));
    let gaps: Vec<_> = starts.zip(ends).map(|(start, end)| start..end).collect();
    let kinds: Vec<_> = gaps.iter().map(|gap| kind(heights, gap.clone(), limit / 2.0)).collect();
    let summit = |plateau: usize| kinds[plateau..].starts_with(&[Gap::Rising, Gap::Falling]);
    let mut class_starts = Vec::new();
    for (index, gap) in gaps.iter().enumerate() {
        if index > 0 && summit(index - 1) {
            class_starts.push(gap.end);
        } else if summit(index) {
            class_starts.push(gap.start);
        } else if kinds[index] != Gap::Hump && (1..plateaus.len()).contains(&index) {
            class_starts.push((gap.start + gap.end).div_ceil(2));
        } else {
            class_starts.extend([gap.start, gap.end]);
        }
    }
    class_starts.dedup();
    class_starts.retain(|start| (1..heights.len()).contains(start));
    class_starts.into_iter().map(|start| start - 1).collect()
}

/// The sum of each class, where `starts` are those of all classes but the first.
pub(super) fn class_sums(counts: &[u64], starts: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut start = 0;
    let sum_until = |end| counts[core::mem::replace(&mut start, end)..end].iter().sum();
    starts.chain(once(counts.len())).map(sum_until).collect()
}

/// Gives each class of at most `smallest` of the pixels to its neighbours, the lightest first.
pub(super) fn drop_light_classes(histogram: &[u64], thresholds: &mut Vec<usize>, smallest: f64) {
    let limit = smallest * histogram.iter().sum::<u64>() as f64;
    while !thresholds.is_empty() {
        let sizes = class_sums(histogram, thresholds.iter().map(|last| last + 1));
        let light = (0..sizes.len()).filter(|&class| sizes[class] as f64 <= limit);
        let Some(lightest) = light.min_by_key(|&class| sizes[class]) else { return };
        if (1..thresholds.len()).contains(&lightest) {
            thresholds[lightest - 1] = thresholds[lightest - 1].midpoint(thresholds[lightest]);
        }
        thresholds.remove(lightest.min(thresholds.len() - 1));
    }
}
