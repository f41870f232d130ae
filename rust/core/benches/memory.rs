//! Prints the KiB that a stream holds: frame, block length, overlap, then adaptive and planar at 8
//! bits and at 16.

use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::glottis::paper::{Planar, PlanarSettings};
use rima_core::glottis::{GlottisStream, Method, Pace};
use rima_core::{Pixel, Result, Shape, simd};

#[path = "../tests/counting/mod.rs"]
mod counting;

fn kib<P: Pixel, M: Method<P>>(method: impl Fn() -> Result<M>, pace: Pace) -> Result<usize> {
    let (stream, heap) =
        counting::bytes_allocated(|| GlottisStream::new(method()?, pace, simd::best()));
    Ok((heap + size_of_val(&stream?)).div_ceil(1024))
}

fn main() -> Result<()> {
    for (rows, columns, frames, overlap) in [
        (48, 32, 16, false),
        (64, 48, 16, false),
        (128, 96, 64, false),
        (256, 256, 64, false),
        (256, 256, 300, true),
        (512, 256, 300, true),
    ] {
        let (shape, level) = (Shape::new(rows, columns), simd::best());
        let pace = Pace { warmup_frames: frames, block_frames: frames, overlap };
        let adaptive = || Adaptive::new(shape, None, AdaptiveSettings::default(), level);
        let planar = || Planar::new(shape, None, PlanarSettings::default(), level);
        println!(
            "{shape} {frames} {overlap} {} {} {} {}",
            kib::<u8, _>(adaptive, pace)?,
            kib::<u8, _>(planar, pace)?,
            kib::<u16, _>(adaptive, pace)?,
            kib::<u16, _>(planar, pace)?,
        );
    }
    Ok(())
}
