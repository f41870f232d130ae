//! The real methods in a stream: near the whole recording's areas, and with no allocation.

use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::glottis::paper::{Planar, PlanarSettings, Rayleigh};
use rima_core::glottis::{GlottisStream, Method, Pace, segment};
use rima_core::{Frame, Layout, Level, Pixel, Shape, Video, simd};

use counting::bytes_allocated;

mod counting;
mod scene;

const SHAPE: Shape = Shape::new(71, 90);
const PACE: Pace = Pace { warmup_frames: 24, block_frames: 60, overlap: true };
const FRAMES: usize = 600;

fn adaptive(level: Level) -> Adaptive {
    Adaptive::new(SHAPE, None, AdaptiveSettings::default(), level).unwrap()
}

fn planar(level: Level) -> Planar {
    Planar::new(SHAPE, None, PlanarSettings::default(), level).unwrap()
}

fn larynx() -> Vec<u8> {
    let mut pixels = vec![0; FRAMES * SHAPE.pixels()];
    for (number, frame) in pixels.chunks_exact_mut(SHAPE.pixels()).enumerate() {
        scene::draw(SHAPE, number, frame);
    }
    pixels
}

/// The larynx, then what gives the most runs, the largest box and nothing, then the larynx again.
fn troubled_view() -> Vec<u8> {
    let larynx = larynx();
    let scenes: [fn(usize) -> u8; 4] = [
        |at| ((at as u32).wrapping_mul(0x9e37_79b9).wrapping_pow(3) >> 24) as u8,
        |at| ((at + at / SHAPE.columns) % 2 * 255) as u8,
        |at| (at / SHAPE.pixels() % 7 * 40) as u8,
        |_| 0,
    ];
    let trouble = scenes.iter().flat_map(|scene| (0..FRAMES / 3 * SHAPE.pixels()).map(scene));
    larynx.iter().copied().chain(trouble).chain(larynx.iter().copied()).collect()
}

/// Each frame's area, and the bytes allocated after the stream was made.
fn streamed<P: Pixel>(
    method: impl Method<P>,
    pixels: &[P],
    layout: Layout,
    level: Level,
) -> (Vec<Option<u32>>, usize) {
    let mut areas = Vec::with_capacity(pixels.len() / layout.span());
    let (mut stream, made) = bytes_allocated(|| GlottisStream::new(method, PACE, level).unwrap());
    assert!(made > PACE.block_frames * SHAPE.pixels(), "the allocator does not count");
    let ((), running) = bytes_allocated(|| {
        for frame in pixels.chunks_exact(layout.span()) {
            let frame = Frame::new(frame, layout).unwrap();
            stream.push(frame, |decision| areas.push(decision.area())).unwrap();
        }
        stream.finish(|decision| areas.push(decision.area())).unwrap();
    });
    (areas, running)
}

fn never_allocates<M: Method<u8> + Method<u16>>(method: impl Fn(Level) -> M) {
    let (grey, level) = (troubled_view(), simd::best());
    let deep_colour: Vec<u16> = grey.iter().flat_map(|&level| [u16::from(level) << 4; 3]).collect();
    for (areas, allocated) in [
        streamed(method(level), &grey, Layout::grey(SHAPE), level),
        streamed(method(level), &deep_colour, Layout::rgb(SHAPE), level),
    ] {
        assert_eq!(allocated, 0);
        assert_eq!(areas.len(), grey.len() / SHAPE.pixels());
        assert!(areas[areas.len() - 20..].iter().any(|&area| area > Some(0)), "not found again");
    }
}

fn agrees_with_the_whole_recording<M: Method<u8>>(method: impl Fn(Level) -> M) {
    let (pixels, mut whole) = (larynx(), Vec::new());
    let video = Video::new(&pixels, SHAPE).unwrap();
    segment(&method(simd::best()), video, |frame| whole.push(frame.area().unwrap())).unwrap();
    let live = |level| streamed(method(level), &pixels, Layout::grey(SHAPE), level).0;
    let areas = live(simd::best());
    let difference: u32 = areas.iter().zip(&whole).map(|(a, &b)| a.unwrap().abs_diff(b)).sum();
    assert!(20 * difference < whole.iter().sum(), "{areas:?} against {whole:?}");
    for (name, level) in simd::available() {
        assert_eq!(live(level), areas, "at {name}");
    }
}

#[test]
fn a_running_stream_never_allocates() {
    never_allocates(adaptive);
    never_allocates(planar);
    never_allocates(|level| Rayleigh::new(SHAPE, None, PlanarSettings::default(), level).unwrap());
}

#[test]
fn a_stream_is_near_the_whole_recording_and_the_same_at_each_level() {
    agrees_with_the_whole_recording(adaptive);
    agrees_with_the_whole_recording(planar);
}
