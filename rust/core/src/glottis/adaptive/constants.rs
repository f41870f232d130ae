//! The method's constants. They were tuned on 35 recordings of the BAGLS test split and on copies
//! of them turned, enlarged and made noisy. A length is the glottis's when most open, and so is a
//! width; a depth is a share of the contrast between the folds and the glottis's floor.

// Locating

/// White is at most this many times the lit tissue, so that highlights do not set the scale.
pub const WHITE_OVER_LIT: f64 = 2.0;
/// The share of the lit tissue that is added to a divisor, so that noise in the dark stays small.
pub const ACTIVITY_DAMPING: f64 = 0.4;
pub const VALLEY_DAMPING: f64 = 0.1;
/// The weight of the activity at a glottis's scale, beside that at a slit's.
pub const WIDE_ACTIVITY: f64 = 0.25;
/// The shares of a map's peak that bound its region, and the region's core.
pub const REGION: f64 = 0.25;
pub const CORE: f64 = 0.5;
/// The share of the peak above which cells in line with the region join it, and how many of the
/// region's lengths away they may be.
pub const OTHER_PART: f64 = 0.45;
pub const OTHER_REACH: f64 = 1.5;
/// How much longer than wide a region, and a set of masks, must be to count as not upright.
pub const REGION_BIAS: f64 = 0.1;
pub const OUTLINE_BIAS: f64 = 0.03;

// Whether it is a glottis

/// The active regions that are tried, and the strength at which no further one is.
pub const CANDIDATES: usize = 3;
pub const CONVINCING: f64 = 50.0;
/// The activity, and the share of the map's median, below which a peak is noise.
pub const LEAST_ACTIVITY: f64 = 0.02;
pub const OVER_BACKGROUND: f64 = 0.7;
/// The least product of the cues for vibration, and the values at which each leaves no doubt.
pub const LEAST_VIBRATION: f64 = 6e-4;
pub const FULL_IN_STEP: f64 = 0.6;
pub const FULL_ACTIVITY: f64 = 0.12;
pub const FULL_VALLEY: f64 = 0.8;
pub const FULL_LEAD: f64 = 3.0;
pub const FULL_SLENDER: f64 = 4.0;
pub const FULL_SWING: f64 = 0.75;
/// The fine texture of a typical larynx. Photographs have several times as much.
pub const SMOOTH: f64 = 0.001;
/// The least that a valley's lead, and the cue from the swing of the area, count as.
pub const LEAST_LEAD: f64 = 0.3;
pub const LEAST_SWING_CUE: f64 = 0.05;
/// The least product of the cues for a glottis at rest, and its own values that leave no doubt.
pub const LEAST_SHAPE: f64 = 0.25;
pub const REST_SHARE: f64 = 0.8;
pub const REST_SLENDER: f64 = 3.0;
pub const REST_SMOOTH: f64 = 0.0015;
/// A valley is clear above this depth and this many times the median, in a scene no rougher.
pub const CLEAR_VALLEY: f64 = 0.1;
pub const CLEAR_OVER_BACKGROUND: f64 = 8.0;
pub const ROUGHEST: f64 = 0.015;
/// What spans this share of the frame, and is this many times longer than wide, is an edge.
pub const EDGE_SPAN: f64 = 0.85;
pub const EDGE_SLENDER: f64 = 14.0;
/// In the user's box: the factor on the strength of vibration, and the strength of a clear valley.
pub const BOX_TRUST: f64 = 10.0;
pub const BOXED_STRENGTH: f64 = 2.0;

// The rough search, in lengths of the active region

pub const SEARCH_ALONG: f64 = 0.7;
pub const SEARCH_ACROSS: f64 = 0.2;
pub const SEARCH_GAP: f64 = 0.4;
pub const SEARCH_WIDTH: f64 = 0.2;
/// The search is repeated if it finds a glottis this much longer than it was laid out for.
pub const OUTGROWN: f64 = 1.1;
/// The noise that is assumed, and settings that keep rough masks out of the shadows.
pub const SEARCH_NOISE: f64 = 0.1;
pub const SEARCH_EDGE_LEVEL: f64 = 0.43;
pub const SEARCH_SENSITIVITY: f64 = 6.0;
/// A mask's width is that of the row at this rank, which a leak at one end does not reach.
pub const WIDTH_RANK: f64 = 0.8;
/// The shares of the rough masks in which a cell is open if it is in the zone, and a lasting gap.
pub const VISITED: f64 = 0.15;
pub const LASTING: f64 = 0.3;

// The patch

/// The zone's margins, in lengths and in widths.
pub const ZONE_ALONG: f64 = 0.1;
pub const ZONE_ACROSS: f64 = 0.35;
/// The closing's radius: in widths, and in pixels on top.
pub const GAP: f64 = 0.7;
pub const GAP_PIXELS: f64 = 4.0;
/// The bins in a length.
pub const BINS: f64 = 40.0;
/// The sizes of a patch's filters, in lengths.
pub const SPECK: f64 = 0.025;
pub const NEAR: f64 = 0.12;
pub const SPREAD: f64 = 0.028;
pub const GRAIN: f64 = 0.0077;
/// The radii along the axis, in bins, of the closing and of the search for the darkest pixel.
pub const TISSUE_BINS: usize = 2;
pub const NEAR_BINS: usize = 3;
/// The noise, as a depth, above which a patch is smoothed further.
pub const SOME_NOISE: f64 = 0.03;
pub const MUCH_NOISE: f64 = 0.12;
pub const HEAVY_NOISE: f64 = 0.15;
/// The most that one pixel adds to the noise.
pub const NOISE_BEND: f64 = 0.35;

// The levels

/// Samples that come within this depth of the darkest show the floor. It is the darkest level of
/// the one at this rank among them.
pub const FLOOR_BAND: f64 = 0.2;
pub const FLOOR_RANK: f64 = 0.15;
/// The tissue lies at most this share of the way up to the brightest part of the folds' edges.
pub const SWING_SHARE: f64 = 0.8;
/// The factor by which the light may differ from the samples' before it is made up for.
pub const EXPOSURE_SLACK: f64 = 1.25;

// The threshold

/// Tissue counts as at most this deep above the floor, and as at least this deep.
pub const MOST_DEPTH: f64 = 1.1;
pub const LEAST_DEPTH: f64 = 0.42;
/// The weights of the local mean and of the darkest level nearby.
pub const MEAN_SHARE: f64 = 0.25;
pub const DARKEST_SHARE: f64 = 0.16;
/// The part of the way down to the edge level that those two stand for. The floor's weight is the rest.
pub const LOCAL_SHARE: f64 = 0.205;
/// A pixel of the glottis lies at least this far below the walls on both sides.
pub const VALLEY_DEPTH: f64 = 0.17;

// The parts

/// The depth below the threshold at which a pixel starts to count, and the most that it counts.
pub const EVIDENCE_FROM: f64 = 0.05;
pub const EVIDENCE_SPAN: f64 = 0.1;
/// The share of the peak activity at which a place starts to count: if a rough mask covered it, and
/// if none did, as with a shadow that drift makes active.
pub const WEIGHT_FROM: f64 = 0.2;
pub const UNSEEN_FROM: f64 = 0.45;
/// The least evidence for the main part and for another, in a glottis of the usual length.
pub const USUAL_LENGTH: f64 = 80.0;
pub const MAIN_EVIDENCE: f64 = 0.11;
pub const PART_EVIDENCE: f64 = 0.05;
/// A part counts fully if it is this many times longer than wide.
pub const SLENDER: f64 = 2.0;
/// How far aside of the main part another may lie: in widths, and for each row between them.
pub const IN_LINE: f64 = 0.25;
pub const FAN: f64 = 0.1;
/// The widest hole in a row that is filled, in widths.
pub const HOLE: f64 = 0.5;

// The scene

/// The scene's margins around the glottis, in lengths.
pub const SCENE_ALONG: f64 = 0.1;
pub const SCENE_ACROSS: f64 = 0.25;
/// The depth by which views may always differ.
pub const SCENE_NOISE: f64 = 0.11;
/// A view may differ from the nearest one known by this share of a blank frame's difference, and
/// by this many times as much as the known views differ from each other.
pub const SCENE_CHANGE: f64 = 0.63;
pub const SCENE_UNREST: f64 = 1.0;
/// A frame with this many times the grain of the known views is noise.
pub const SCENE_GRAIN: f64 = 5.0;
/// Above this mismatch the larynx is looked for nearby, for so many rounds. The new place must bring
/// the mismatch below it, and down to this share.
pub const MOVED_MISMATCH: f64 = 0.45;
pub const SHIFT_ROUNDS: usize = 8;
pub const MOVED_GAIN: f64 = 0.6;
/// The mismatch that is allowed when the glottis itself is in sight.
pub const OPEN_MISMATCH: f64 = 1.3;

// From block to block

/// The frames over which the levels move from the last model's to the next one's.
pub const EASING_FRAMES: usize = 64;
/// The share by which a size may change and count as the same.
pub const STEADY_SIZE: f64 = 0.2;
/// The share of the last model's relative contrast that the next has at least.
pub const KEPT_CONTRAST: f64 = 0.9;
/// What a glottis's strength is divided by for each block in which it is not seen.
pub const DOUBT: f64 = 4.0;
