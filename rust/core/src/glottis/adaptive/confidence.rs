//! The IoU that a mask is expected to have.

use super::constants::*;
use super::mask::Doubt;
use super::outline::Opinion;
use super::peak::chance;

pub fn confidence(is_open: bool, opinion: Opinion, Doubt { certain, possible }: Doubt) -> f32 {
    let odds = if is_open {
        let stability = certain as f32 / possible.max(1) as f32;
        OPEN_BIAS
            + OPEN_PER_QUALITY * opinion.quality
            + OPEN_PER_STABILITY * stability
            + OPEN_PER_ODDS * opinion.odds
    } else {
        // An empty mask is wholly right or wholly wrong.
        CLOSED_BIAS
            + CLOSED_PER_OPENNESS * opinion.open
            + CLOSED_PER_NEAR_MISS * libm::log1pf(possible as f32)
    };
    chance(odds)
}
