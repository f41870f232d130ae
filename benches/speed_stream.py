"""The time to push one 512x256 frame from Python, and how near a stream's areas come."""

import time

import numpy as np

import rima
from harness import arguments, publish
from speed_glottis import SHAPE, clips, repeated

METHODS = ("adaptive", "planar")
WARMUP, PUSHES = 300, 6000


def streamed(frames, method):
    """The areas, and the microseconds that each push took."""
    stream = rima.GlottisStream(frames[0].shape, method=method)
    areas, times = [], np.empty(len(frames))
    for index, frame in enumerate(frames):
        start = time.perf_counter()
        decided = stream.push(frame)
        times[index] = time.perf_counter() - start
        areas.extend(decided.area)
    return np.array(areas), times * 1e6


def distance(live, whole):
    """The summed absolute difference over the summed area. Not found counts as no area."""
    live, whole = np.nan_to_num(live), np.nan_to_num(whole)
    return np.abs(live - whole).sum() / max(whole.sum(), 1)


def latency(chosen):
    for method in METHODS:
        running, bursts = [], []
        for _, clip in chosen:
            frames = [clip[index % len(clip)] for index in range(WARMUP + PUSHES)]
            areas, times = streamed(frames, method)
            first_block = rima.segment_glottis(repeated(clip, WARMUP), method=method).area
            assert len(areas) == len(frames)
            assert np.array_equal(areas[:WARMUP], first_block, equal_nan=True)
            running.append(times[WARMUP:])
            bursts.append(times[WARMUP - 1])
        figures = np.percentile(running, [50, 99, 99.9, 100])
        yield method, *(f"{figure:,.0f}" for figure in [*figures, max(bursts)])


def agreement(chosen):
    def apart(video, method, warmup):
        live = rima.GlottisStream(video.shape[1:], method=method, warmup=warmup).push(video)
        return distance(live.area, rima.segment_glottis(video, method=method).area)

    simulated = rima.simulate_larynx(2000, drift_px=5, fading=0.15).video
    for method in METHODS:
        for warmup in (WARMUP, 50):
            real = [apart(repeated(clip, 2400), method, warmup) for _, clip in chosen]
            figures = apart(simulated, method, warmup), np.median(real), max(real)
            yield method, warmup, *(f"{figure:.1%}" for figure in figures)


def main():
    options = arguments(__doc__)
    chosen = list(clips(options.data, SHAPE))[::4]
    header = ["Method", "Median, µs", "99%", "99.9%", "Longest", "The push that ends the warm-up"]
    publish("stream-latency", header, latency(chosen), write=options.write, timed=True)
    header = ["Method", "`warmup`", "Simulated: drift, fading", "Real clips: median", "Worst"]
    publish("stream-agreement", header, agreement(chosen), write=options.write)


if __name__ == "__main__":
    main()
