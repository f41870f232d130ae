//! Frames a second through the Rust interface, on one thread: a whole recording, and a stream.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::glottis::paper::{Planar, PlanarSettings};
use rima_core::glottis::{GlottisStream, Method, Pace, segment};
use rima_core::{Shape, Video, simd};

#[path = "../tests/scene/mod.rs"]
mod scene;

const SHAPE: Shape = Shape::new(512, 256);
const FRAMES: usize = 600;

fn time(criterion: &mut Criterion, name: &str, method: impl Method<u8>) {
    let mut pixels = vec![0; FRAMES * SHAPE.pixels()];
    let frames = pixels.chunks_exact_mut(SHAPE.pixels()).enumerate();
    let truth: u32 = frames.map(|(number, frame)| scene::draw(SHAPE, number, frame)).sum();
    let video = Video::new(&pixels, SHAPE).unwrap();
    let check =
        |total: u32| assert!(total.abs_diff(truth) < truth / 3, "{total} is not near {truth}");

    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(FRAMES as u64));
    group.bench_function("recording", |bencher| {
        bencher.iter(|| {
            let mut total = 0;
            segment(&method, video, |frame| total += frame.area().unwrap()).unwrap();
            check(total);
        });
    });
    let mut stream = GlottisStream::new(method, Pace::default(), simd::best()).unwrap();
    group.bench_function("stream", |bencher| {
        bencher.iter(|| {
            let mut total = 0;
            for index in 0..FRAMES {
                stream.push(video.frame(index), |frame| total += frame.area().unwrap()).unwrap();
            }
            check(total);
        });
    });
}

fn methods(criterion: &mut Criterion) {
    let level = simd::best();
    let adaptive = Adaptive::new(SHAPE, None, AdaptiveSettings::default(), level).unwrap();
    time(criterion, "adaptive", adaptive);
    time(criterion, "planar", Planar::new(SHAPE, None, PlanarSettings::default(), level).unwrap());
}

criterion_group!(benches, methods);
criterion_main!(benches);
