//! The method's constants. `rima.reference` reads them from here.
//!
//! A logit is the natural logarithm of the odds. A depth is a share of a patch's contrast, which
//! runs from the glottis's floor to a little above the mean of its surroundings.

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* pub(super) const $name: $type = $value;)*
        /// Every constant of the method by name.
        pub const CONSTANTS: &[(&str, f64)] = &[$((stringify!($name), $name as f64)),*];
    };
}

constants! {
    // The first four are those that the networks were trained with.

    /// The lengths of the glottis that a patch spans.
    PATCH_LENGTHS: f32 = 1.6;
    BREADTH_PER_LENGTH: f32 = 0.6;
    /// The share of the mean level that is added to a divisor, so that noise in the dark stays small.
    DAMPING: f32 = 0.15;
    /// The level that is added to a mean, so that a black frame divides by something.
    DARKEST: f32 = 1e-3;
    /// For each such length in pixels, smoothing reaches one pixel further.
    GRAIN_LENGTH: f32 = 100.0;
    /// The least length and breadth of a pose, in pixels.
    SHORTEST: f32 = 4.0;

    // The search

    /// The frames of a block that are surveyed; of those, the ones that show how it varies, and the
    /// ones that are searched.
    SAMPLES: usize = 32;
    CONTEXT_SAMPLES: usize = 12;
    SEARCHED_SAMPLES: usize = 8;
    /// The correlation with the searched frame's patch above which a sample shows the same scene.
    SAME_SCENE: f32 = 0.5;
    /// So does one whose sides differ by less than this share of the light. Even tissue correlates
    /// with nothing, yet it is what plain folds look like when shut.
    LIKE_SIDES: f32 = 0.1;
    /// The logit below which either network's answer is not followed up.
    HOPELESS: f32 = -4.0;
    /// How often a pose is corrected at most.
    CORRECTIONS: usize = 3;
    /// A pose's score is the outliner's logit and this share of the finder's.
    FINDER_SHARE: f32 = 0.5;
    /// What a score gains if the glottis is surely open, since many things look like shut folds:
    /// this much, and this share of the logit of the outline's quality.
    OPEN_BONUS: f32 = 2.0;
    QUALITY_SHARE: f32 = 2.0;
    /// What it gains for each unit of vibration: the midline's swing over so many times the unrest
    /// at the sides, less 1. The last two are the least unrest, and the most vibration, that count.
    VIBRATION_BONUS: f32 = 3.0;
    VIBRATION_SWING: f32 = 1.0;
    LEAST_UNREST: f32 = 0.015;
    MOST_VIBRATION: f32 = 5.0;
    /// The share of the highest relative variance above which a shrunk pixel is active, and the
    /// least that this must come to.
    ACTIVE_SHARE: f32 = 0.2;
    LEAST_ACTIVITY: f32 = 1e-4;
    /// What stands for the finder's logit at the block's own pose.
    HINT_LOGIT: f32 = 2.0;
    /// What the finder's logit loses if the frame had to be turned. Most recordings are upright.
    TURN_COST: f32 = 3.0;
    /// A throat is smooth, and the finder does not know that well enough. Its logit loses so much
    /// for each unit by which neighbouring details differ more than in a smooth frame, on average.
    /// One pair counts as at most an edge.
    ROUGHNESS_COST: f32 = 300.0;
    SMOOTH: f32 = 0.05;
    EDGE: f32 = 0.1;
    /// The score that is a glottis, and the score that ends a search.
    LEAST_SCORE: f32 = 11.5;
    SURE_SCORE: f32 = 15.0;
    /// How much less will do in a lone frame, which cannot vibrate, in the user's box, and in a
    /// frame whose block shows a glottis.
    LONE_TRUST: f32 = 5.0;
    BOX_TRUST: f32 = 3.0;
    BLOCK_TRUST: f32 = 4.0;
    /// The share of a patch by which a pose is moved back, since a posterior gap is easily cut off.
    POSTERIOR_SHIFT: f32 = 0.02;
    /// How far a glottis may be from its pose: along it in lengths, across it in breadths, in
    /// radians, and as the logarithm of its size.
    OFF_ALONG: f32 = 0.15;
    OFF_ACROSS: f32 = 0.12;
    OFF_TILT: f32 = 0.2;
    OFF_SIZE: f32 = 0.25;

    // Key frames. A distance is the root of the mean square of two signatures' difference, as a depth.

    /// A signature's levels are at most this many times its mean, since highlights come and go.
    HIGHLIGHT: f32 = 2.0;
    /// For an even key, distances are measured in the root of this many times its variance instead.
    UNIT_PER_VARIANCE: f32 = 40.0;
    MOST_KEYS: usize = 12;
    /// The logit above which a key frame shows the block's glottis.
    KEY_LOGIT: f32 = 3.0;
    /// How much more it takes if the folds are shut, as the tissue beside them can seem to be.
    SHUT_KEY_COST: f32 = 4.0;
    /// A sample shows it anyway if its sides differ from the usual by less than this share of the light.
    SAME_SIDES: f32 = 0.025;
    /// The distance from all keys at which a sample becomes one, and at which a frame is searched.
    KEY_SPACING: f32 = 0.09;
    KEY_REACH: f32 = 0.13;
    /// The most steps, of one row or column, by which a patch follows a larynx that has drifted.
    /// A signature must stay within the patch.
    FOLLOWING_STEPS: usize = 8;
    /// How much further than the nearest a key may be and still count, as the root of the
    /// difference of squares.
    KEY_BLEND: f32 = 0.25;
    /// A key weighs less with the square of its distance, but no distance counts as less than this.
    KEY_NOISE: f32 = 0.03;
    /// Frames like the keys are masked only around the bins that come this near their threshold
    /// in some key, and so many bins further.
    NEARLY_OPEN: f32 = 0.05;
    EXTENT_MARGIN: usize = 2;

    // The edge rule. Radii are in bins of 2x2 pixels of the patch.

    /// The closing's radius: in widths of the opening, and in bins on top.
    GAP: f32 = 0.75;
    GAP_BINS: f32 = 2.5;
    /// The reach across of the search for the darkest level.
    NEAR_BINS: usize = 6;
    /// Tissue counts as at most this far on the way from the floor to the folds.
    BRIGHTEST_TISSUE: f32 = 0.8;
    /// The least depth that this way has.
    LEAST_SPAN: f32 = 0.1;
    /// The weights of the local mean, the darkest level nearby and the floor. The rest is the tissue's.
    MEAN_SHARE: f32 = 0.12;
    DARKEST_SHARE: f32 = 0.18;
    FLOOR_SHARE: f32 = 0.335;
    /// The depth by which people's outlines lie below those of the simulated scenes.
    MARKING_DEPTH: f32 = 0.11;
    /// The rule's weight beside the outliner's, and the most depth by which it counts as differing.
    RULE_SHARE: f32 = 0.6;
    RULE_LOWERS: f32 = 0.13;
    RULE_RAISES: f32 = 0.5;
    /// It raises no threshold near what is so much darker than the floor: that is a black border.
    BLACKER: f32 = 0.05;
    /// A bin is one that the glottis sweeps if it varies over the block by more than this depth, and
    /// if so many deviations below its usual level it comes within this share of the way to the folds.
    SWEPT_DEVIATION: f32 = 0.12;
    SWEPT_REACH: f32 = 1.4;
    SWEPT_LEVEL: f32 = 0.35;
    /// The rule's weight there, where it may raise the threshold up to this share of the way below
    /// the tissue.
    SWEPT_SHARE: f32 = 0.9;
    VALLEY: f32 = 0.25;

    // The parts

    /// The most depth below the threshold that one pixel counts.
    EVIDENCE_DEPTH: f32 = 0.18;
    /// The least evidence of the strongest part and of any other, for a glottis of the usual length.
    MAIN_EVIDENCE: f32 = 0.35;
    PART_EVIDENCE: f32 = 0.2;
    USUAL_LENGTH: f32 = 80.0;

    /// Folds are not seen to be shut if they get less than this share of their usual light, and
    /// less than this share of their usual part in the whole frame's.
    SHADE: f32 = 0.7;
    LOCAL_SHADE: f32 = 0.8;

    // The confidence: a logistic curve for open frames and one for closed ones, which
    // `benches/glottis_confidence.py` fits.

    /// The depth by which the threshold is moved both ways, to see how much of the mask stays.
    STABILITY_DEPTH: f32 = 0.1;
    OPEN_BIAS: f32 = -0.63;
    OPEN_PER_STABILITY: f32 = 3.16;
    OPEN_PER_PRESENCE: f32 = 0.03;
    CLOSED_BIAS: f32 = 2.18;
    CLOSED_PER_OPENNESS: f32 = -0.5;
    CLOSED_PER_NEAR_MISS: f32 = -0.17;
}
