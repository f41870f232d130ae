//! The IoU that a mask is expected to have.

use super::constants::*;
use super::mask::Stability;
use super::outline::Scores;
use super::peak::sigmoid;

pub fn confidence(
    is_open: bool,
    scores: Scores,
    Stability { certain, possible }: Stability,
) -> f32 {
    let logit = if is_open {
        let stability = certain as f32 / possible.max(1) as f32;
        OPEN_BIAS + OPEN_PER_STABILITY * stability + OPEN_PER_PRESENCE * scores.logit
    } else {
        // An empty mask is wholly right or wholly wrong.
        CLOSED_BIAS
            + CLOSED_PER_OPENNESS * scores.open
            + CLOSED_PER_NEAR_MISS * libm::log1pf(possible as f32)
    };
    sigmoid(logit)
}
