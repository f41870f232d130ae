//! Prints the KiB that a stream holds: frame, block length, then adaptive and planar at 8 bits and
//! at 16.

use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::glottis::paper::{Planar, PlanarSettings};
use rima_core::glottis::{GlottisStream, Method, Pace};
use rima_core::{Pixel, Result, Shape, simd};

#[path = "../tests/counting/mod.rs"]
mod counting;

fn kib<P: Pixel, M: Method<P>>(method: impl Fn() -> Result<M>, frames: usize) -> Result<usize> {
    let pace = Pace { warmup_frames: frames, block_frames: frames };
    let (stream, heap) =
        counting::bytes_allocated(|| GlottisStream::new(method()?, pace, simd::best()));
    Ok((heap + size_of_val(&stream?)).div_ceil(1024))
}

fn main() -> Result<()> {
    let cases = [(48, 32, 16), (64, 48, 16), (128, 96, 64), (256, 256, 64), (256, 256, 300)];
    for (rows, columns, frames) in cases.into_iter().chain([(512, 256, 300)]) {
        let (shape, level) = (Shape::new(rows, columns), simd::best());
        let adaptive = || Adaptive::new(shape, None, AdaptiveSettings::default(), level);
        let planar = || Planar::new(shape, None, PlanarSettings::default(), level);
        println!(
            "{shape} {frames} {} {} {} {}",
            kib::<u8, _>(adaptive, frames)?,
            kib::<u8, _>(planar, frames)?,
            kib::<u16, _>(adaptive, frames)?,
            kib::<u16, _>(planar, frames)?,
        );
    }
    Ok(())
}
