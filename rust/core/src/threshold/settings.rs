//! The parameters of the methods.

use crate::kernels::classify::MAX_THRESHOLDS;
use crate::{Error, Result};

/// The most classes that an image can be parted into.
pub const MAX_CLASSES: usize = MAX_THRESHOLDS + 1;

/// The parameters of the methods. Each reads those that concern it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The number of classes, or none to let the histogram decide.
    pub classes: Option<usize>,
    /// The most classes that the histogram may decide on.
    pub max_classes: usize,
    /// A class must hold more than this share of the pixels.
    pub smallest_class: f64,
    /// The bins in the scan's window.
    pub window: usize,
    /// The bins from one window to the next.
    pub step: usize,
    /// The paper's δ: a flat stretch varies by less than this share of the mean bin height.
    pub tolerance: f64,
    /// Whether a whole plateau, not only each window, must stay within the tolerance.
    pub strict: bool,
    /// The paper's θ: the shortest strict plateau, as a share of the scale.
    pub strict_length: f64,
    /// How far below both its peaks a valley must lie, as a share of the lower one.
    pub valley_depth: f64,
    /// How strongly valleys attract the cuts.
    pub valley_pull: f64,
    /// How strongly classes of like size are preferred.
    pub balance: f64,
    /// The paper's ε: the relative squared error at which the mixture stops growing.
    pub epsilon: f64,
    /// The most components of the mixture.
    pub max_components: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            classes: None,
            max_classes: MAX_CLASSES,
            smallest_class: 0.01,
            window: 24,
            step: 1,
            tolerance: 1.0 / 3.0,
            strict: false,
            strict_length: 0.15,
            valley_depth: 0.4,
            valley_pull: 0.5,
            balance: 1.75,
            epsilon: 0.02,
            max_components: 8,
        }
    }
}

impl Settings {
    /// Names the first parameter that is out of range.
    pub fn check(&self) -> Result<()> {
        let class_count = |count: usize| (1..=MAX_CLASSES).contains(&count);
        let share = |value: f64| value > 0.0 && value < 1.0;
        let weight = |value: f64| (0.0..=100.0).contains(&value);
        let rules = [
            (self.classes.is_none_or(class_count), "classes must be from 1 to 256"),
            (class_count(self.max_classes), "max_classes must be from 1 to 256"),
            (
                (0.0..0.5).contains(&self.smallest_class),
                "smallest_class must be from 0 to under 0.5",
            ),
            (self.window >= 2, "window must be at least 2"),
            (self.step >= 1, "step must be at least 1"),
            (self.tolerance > 0.0 && self.tolerance.is_finite(), "tolerance must be above 0"),
            (share(self.strict_length), "strict_length must be between 0 and 1"),
            (share(self.valley_depth), "valley_depth must be between 0 and 1"),
            (weight(self.valley_pull), "valley_pull must be from 0 to 100"),
            (weight(self.balance), "balance must be from 0 to 100"),
            (share(self.epsilon), "epsilon must be between 0 and 1"),
            ((1..=32).contains(&self.max_components), "max_components must be from 1 to 32"),
        ];
        rules.iter().find(|(kept, _)| !kept).map_or(Ok(()), |(_, rule)| Err(Error::Invalid(rule)))
    }
}
