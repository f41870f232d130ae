//! Frames a second through the Rust interface, on one thread: a whole recording, and a stream.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::glottis::paper::{Planar, PlanarSettings};
use rima_core::glottis::{Decision, GlottisStream, Method, Pace, segment};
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
    let checked = |run: &mut dyn FnMut(&mut dyn FnMut(Decision<'_>))| {
        let mut total = 0;
        run(&mut |decision| total += decision.area().unwrap());
        assert!(total.abs_diff(truth) < truth / 4, "an area of {total}, not near {truth}");
    };

    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(FRAMES as u64));
    group.bench_function("recording", |bencher| {
        bencher.iter(|| checked(&mut |report| segment(&method, video, report).unwrap()));
    });
    let mut stream = GlottisStream::new(method, Pace::default(), simd::best()).unwrap();
    group.bench_function("stream", |bencher| {
        bencher.iter(|| {
            checked(&mut |report| {
                (0..FRAMES)
                    .for_each(|index| stream.push(video.frame(index), &mut *report).unwrap());
            });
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
