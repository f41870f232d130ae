//! The work that both the firmware and the host do.

use alloc::vec;
use alloc::vec::Vec;

use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::glottis::{GlottisStream, Pace};
use rima_core::{Frame, Image, Layout, Result, Shape, simd, threshold};

/// It stands in for the camera.
#[path = "../../core/tests/scene/mod.rs"]
mod scene;

const SHAPE: Shape = Shape::new(48, 32);
const PACE: Pace = Pace { warmup_frames: 16, block_frames: 16, overlap: false };
/// Enough for the stream to replace its model several times.
const FRAMES: usize = 400;
const PICTURE: Shape = Shape::new(96, 128);

/// The glottal area in each frame.
pub fn areas() -> Result<Vec<Option<u32>>> {
    let level = simd::best();
    let method = Adaptive::new(SHAPE, None, AdaptiveSettings::default(), level)?;
    let mut stream = GlottisStream::new(method, PACE, level)?;
    let (mut pixels, mut areas) = (vec![0; SHAPE.pixels()], Vec::with_capacity(FRAMES));
    let mut truth = 0;
    for number in 0..FRAMES {
        truth += scene::draw(SHAPE, number, &mut pixels);
        stream.push(Frame::new(&pixels, Layout::grey(SHAPE))?, |frame| areas.push(frame.area()))?;
    }
    // Two processors that both found nothing would agree too.
    let total: u32 = areas.iter().flatten().sum();
    assert!(total.abs_diff(truth) < truth / 5, "an area of {total} in all, not near {truth}");
    Ok(areas)
}

/// G-UN-MM's thresholds for a picture of three noisy bands.
pub fn thresholds() -> Result<Vec<u8>> {
    let level = |pixel: u32| {
        let band = pixel % PICTURE.columns as u32 * 3 / PICTURE.columns as u32;
        (30 + 70 * band + (pixel.wrapping_mul(0x9e37_79b9).wrapping_pow(3) >> 27)) as u8
    };
    let pixels: Vec<u8> = (0..PICTURE.pixels() as u32).map(level).collect();
    let (picture, mut labels) = (Image::new(&pixels, PICTURE)?, vec![0; pixels.len()]);
    let thresholds = threshold::segment(simd::best(), picture, &Default::default(), &mut labels)?;
    assert!(thresholds.len() == 2, "three bands need two thresholds");
    Ok(thresholds)
}
