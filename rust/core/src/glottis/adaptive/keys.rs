//! Key frames. In a steady voice each frame resembles a few others of its block, so the networks
//! outline only some, and the rest take a weighted mean of their thresholds. The weights change
//! smoothly with the picture, so that they add little jitter or shimmer.

use alloc::vec::Vec;

use fearless_simd::dispatch;

use super::constants::*;
use super::edge::BINS;
use super::outline::{Outline, Scores};
use super::patch::Patch;
use super::pose::Place;
use super::sums::{mean, mean_of_pairs};
use super::zone::Zone;
use crate::{Level, Pixel, Rect};

const ROWS: usize = 12;
const COLUMNS: usize = 32;
/// Keys are kept as integers, to halve their memory: in these steps of their light.
const STEPS: f32 = 4096.0;

/// The middle of a patch, coarse along the glottis and fine across it.
pub struct Signature {
    /// Over `light`.
    levels: [f32; ROWS * COLUMNS],
    light: f32,
}

impl Signature {
    /// Of the patch moved by `shift`, in its own rows and columns.
    pub fn of<P: Pixel>(level: Level, zone: &Zone<P>, shift: Place) -> Self {
        let (mut samples, mut levels) = ([0.0; 2 * ROWS * COLUMNS], [0.0; ROWS * COLUMNS]);
        zone.sample::<COLUMNS>(level, [9.0 + shift[0], 16.5 + shift[1]], 2.0, &mut samples);
        dispatch!(level, _simd => {
            let light = mean(&samples, |sample| sample) + DARKEST;
            let pairs = samples.as_chunks::<COLUMNS>().0.as_chunks::<2>().0;
            for (levels, [upper, lower]) in levels.as_chunks_mut::<COLUMNS>().0.iter_mut().zip(pairs) {
                for column in 0..COLUMNS {
                    levels[column] = ((upper[column] + lower[column]) * (0.5 / light)).min(HIGHLIGHT);
                }
            }
            Self { levels, light }
        })
    }
}

#[derive(Clone)]
struct Key {
    signature: [i16; ROWS * COLUMNS],
    thresholds: [[i16; BINS]; BINS],
    /// Over the signature's light too.
    scores: Scores,
    /// What a mean square difference from the signature is divided by.
    square_unit: f32,
}

pub struct Keys {
    keys: Vec<Key>,
    /// Around the midline, and all that is open or nearly so in any of them.
    extent: Rect,
}

/// Shut folds may part anywhere along the midline.
const MIDLINE: Rect = Rect { top: 6, left: 13, bottom: 26, right: 19 };

impl Keys {
    pub fn new() -> Self {
        Self { keys: Vec::with_capacity(MOST_KEYS), extent: MIDLINE }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.extent = MIDLINE;
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.keys.clone_from(&other.keys);
        self.extent = other.extent;
    }

    /// Whether there is room for a key like this, and none is near it.
    pub fn have_none_like(&self, level: Level, signature: &Signature) -> bool {
        self.keys.len() < MOST_KEYS
            && self.square_distances(level, signature).1 > KEY_SPACING * KEY_SPACING
    }

    pub fn add(
        &mut self,
        Signature { levels, light }: &Signature,
        patch: &Patch,
        outline: &Outline,
    ) {
        let (gain, scores) = (1.0 / light, outline.scores);
        for (row, thresholds) in outline.thresholds.iter().enumerate() {
            let nearly_open = |(bin, threshold): (f32, &f32)| {
                bin * patch.light < threshold + NEARLY_OPEN * scores.contrast
            };
            let bins = || patch.bins(row).into_iter().zip(thresholds).map(nearly_open);
            if let Some((first, last)) =
                bins().position(|open| open).zip(bins().rposition(|open| open))
            {
                let Rect { top, left, bottom, right } = self.extent;
                self.extent = Rect {
                    top: top.min(row.saturating_sub(EXTENT_MARGIN)),
                    left: left.min(first.saturating_sub(EXTENT_MARGIN)),
                    bottom: bottom.max(row + 1 + EXTENT_MARGIN).min(BINS),
                    right: right.max(last + 1 + EXTENT_MARGIN).min(BINS),
                };
            }
        }
        // Shut folds can be so even that a blank frame differs from them by little of the contrast.
        let (middle, contrast) = (mean(levels, |level| level), scores.contrast * gain);
        let variance = mean(levels, |level| (level - middle) * (level - middle));
        let square_unit =
            (UNIT_PER_VARIANCE * variance).clamp(contrast * contrast / 16.0, contrast * contrast);
        // The offset makes the cast, which cuts towards zero, round to the nearest step.
        let steps = |level: f32| ((level.clamp(-7.0, 7.0) * STEPS + 32768.5) as i32 - 32768) as i16;
        self.keys.push(Key {
            signature: levels.map(steps),
            thresholds: outline.thresholds.map(|row| row.map(|threshold| steps(threshold * gain))),
            scores: scores.scaled(gain),
            square_unit,
        });
    }

    /// The shift of the patch that brings a key within reach, and the signature there. It is no
    /// shift if that will do. A stream needs one, since its keys are from earlier blocks.
    pub fn follow<P: Pixel>(&self, level: Level, zone: &Zone<P>) -> Option<(Place, Signature)> {
        let at = |shift: Place| {
            let signature = Signature::of(level, zone, shift);
            (self.square_distances(level, &signature).1, shift, signature)
        };
        let mut best = at([0.0; 2]);
        if best.0 > KEY_REACH * KEY_REACH && !self.keys.is_empty() {
            for _ in 0..FOLLOWING_STEPS {
                let from = best.1;
                for [down, across] in [[0.0, 1.0], [0.0, -1.0], [1.0, 0.0], [-1.0, 0.0]] {
                    let tried = at([from[0] + down, from[1] + across]);
                    if tried.0 < best.0 {
                        best = tried;
                    }
                }
                if best.1 == from {
                    break;
                }
            }
        }
        (best.0 <= KEY_REACH * KEY_REACH).then_some((best.1, best.2))
    }

    /// Writes the outline of a frame with this signature, which has a key within reach.
    pub fn blend(&self, level: Level, signature: &Signature, outline: &mut Outline) {
        let (distances, nearest) = self.square_distances(level, signature);
        let weights = distances.map(|distance| {
            let nearness = (1.0 - (distance - nearest) / (KEY_BLEND * KEY_BLEND)).max(0.0);
            nearness * nearness / (distance + KEY_NOISE * KEY_NOISE)
        });
        let total: f32 = weights.iter().sum();
        outline.scores = Scores::default();
        dispatch!(level, _simd => {
            let thresholds = outline.thresholds.as_flattened_mut();
            thresholds.fill(0.0);
            for (key, weight) in self.keys.iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                let gain = weight / total * signature.light / STEPS;
                for (sum, &threshold) in thresholds.iter_mut().zip(key.thresholds.as_flattened()) {
                    *sum += gain * f32::from(threshold);
                }
                outline.scores.add(key.scores, weight / total);
            }
        });
        outline.scores = outline.scores.scaled(signature.light);
        outline.extent = self.extent;
    }

    /// To each key, and to the nearest.
    fn square_distances(&self, level: Level, signature: &Signature) -> ([f32; MOST_KEYS], f32) {
        let mut distances = [f32::INFINITY; MOST_KEYS];
        dispatch!(level, _simd => for (distance, key) in distances.iter_mut().zip(&self.keys) {
            let square = mean_of_pairs(&signature.levels, &key.signature, |own, key| {
                let difference = own - f32::from(key) * (1.0 / STEPS);
                difference * difference
            });
            *distance = square / key.square_unit;
        });
        (distances, distances.into_iter().fold(f32::INFINITY, f32::min))
    }
}
