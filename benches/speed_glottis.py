"""The default method in memory, beside the same idea in NumPy and OpenCV."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

import bagls
import rima
from harness import arguments, publish, race
from rima._core import simd

FRAMES, BLOCK = 1200, 300
SHAPE = (512, 256)


def repeated(clip, frames=FRAMES):
    return clip[np.arange(frames) % len(clip)]


def clips(data, shape):
    """The real clips of this shape in which a glottis is found, since giving up is quick."""
    for name, video in bagls.clips(data):
        if video.shape[1:] == shape and np.isfinite(rima.segment_glottis(video).area).all():
            yield name, video


def one_thread(video):
    return rima.segment_glottis(video, threads=1)


def in_blocks(segment, video, to_grey=np.asarray):
    return [segment(to_grey(video[start : start + BLOCK])) for start in range(0, len(video), BLOCK)]


def overlap(result, masks):
    """IoU, pooled over the frames of `masks`."""
    found = np.asarray(result.masks[: len(masks)])
    return np.count_nonzero(found & masks) / max(np.count_nonzero(found | masks), 1)


def rate(frames, seconds):
    return f"{round(frames / seconds, -2 if frames / seconds > 5000 else 0):,.0f}"


def side_by_side(video):
    """Two whole runs at once, which share nothing: the most that this machine's cores can gain."""
    with ThreadPoolExecutor(1) as other:
        other.submit(one_thread, video)
        one_thread(video)


def by_clip(chosen, yardstick):
    totals = np.zeros(4)
    for name, clip in chosen:
        video = repeated(clip)
        two_threads = partial(rima.segment_glottis, video, threads=2)
        result = one_thread(video)
        assert np.array_equal(result.masks.runs, two_threads().masks.runs)
        own = partial(one_thread, video), two_threads, partial(side_by_side, video)
        # rima's runs are short, so each round has several of them.
        best, *others = race(partial(in_blocks, yardstick, video), *4 * own, seconds=0, rounds=5)
        times = [best, *np.reshape(others, (4, 3)).min(axis=0)]
        totals += times
        agreement = f"{overlap(result, yardstick(video[:BLOCK])):.2f}"
        yield name, *compared(FRAMES, *times[:3]), f"{2 * times[1] / times[3]:.2f}x", agreement
    ceiling = f"{2 * totals[1] / totals[3]:.2f}x"
    yield "all", *compared(FRAMES * len(chosen), *totals[:3]), ceiling, ""


def compared(frames, theirs, one, two):
    rates = (rate(frames, theirs), rate(frames, one))
    return *rates, f"{theirs / one:.1f}x", rate(frames, two), f"{one / two:.2f}x"


def by_form(data, clip, yardstick):
    def by_frame(convert):
        return lambda block: np.stack([convert(frame) for frame in block])

    def enlarged(frames):
        return by_frame(partial(cv2.resize, dsize=None, fx=2, fy=2))(frames)

    video = repeated(clip, 2 * BLOCK)
    colour = np.repeat(video[..., None], 3, axis=3)
    from_rgb = by_frame(partial(cv2.cvtColor, code=cv2.COLOR_RGB2GRAY))
    from_bgr = by_frame(lambda frame: cv2.cvtColor(frame[..., ::-1], cv2.COLOR_BGR2GRAY))
    from_12_bits = by_frame(partial(cv2.convertScaleAbs, alpha=1 / 16))
    from_floats = by_frame(partial(cv2.convertScaleAbs, alpha=255))
    forms = {
        "8 bits": lambda: (video, np.asarray),
        "12 bits in 16": lambda: (video.astype(np.uint16) << 4, from_12_bits),
        "RGB": lambda: (colour, from_rgb),
        "BGR as `[..., ::-1]`": lambda: (colour[..., ::-1], from_bgr),
        "a crop of wider frames": lambda: (np.tile(video, 2)[..., :256], np.asarray),
        "every other column": lambda: (video.repeat(2, axis=2)[..., ::2], np.ascontiguousarray),
        "float32": lambda: (video / np.float32(255), from_floats),
        "one short clip": lambda: (clip, np.asarray),
        "small frames": lambda: (repeated(next(clips(data, (256, 256)))[1], 600), np.asarray),
        "enlarged 2x": lambda: (repeated(enlarged(clip), BLOCK), np.asarray),
    }
    expected = np.asarray(one_thread(video).masks[:BLOCK])
    for name, make in forms.items():
        frames, to_grey = make()
        result = one_thread(frames)
        assert np.isfinite(result.area).all()
        assert result.masks.shape != video.shape or overlap(result, expected) > 0.9
        runners = partial(in_blocks, yardstick, frames, to_grey), partial(one_thread, frames)
        theirs, ours = race(*runners, seconds=0.1, rounds=2)
        size = "x".join(map(str, frames.shape[:3]))
        yield (
            name,
            size,
            rate(len(frames), theirs),
            rate(len(frames), ours),
            f"{theirs / ours:.1f}x",
        )


def searched(data, clip):
    """What key frames cannot serve."""
    stack = next(each.video for each in bagls.stacks(data) if each.recording == 629)
    photograph = cv2.resize(cv2.imread(str(min((data / "bsds").glob("*.jpg"))), 0), SHAPE[::-1])
    videos = {
        "One frame": clip[:1],
        "Stills between which the larynx jumps": stack,
        "Stroboscopy": rima.open_video(data / "salazar/stroboscopy.mp4")[:],
        "No larynx": repeated(photograph[None], BLOCK),
    }
    times = race(*(partial(one_thread, video) for video in videos.values()))
    for (name, video), seconds in zip(videos.items(), times, strict=True):
        yield name, "x".join(map(str, video.shape)), rate(len(video), seconds)


def by_level(clip):
    def at(level):
        simd.select(level)
        return one_thread(video)

    video, levels = repeated(clip), simd.available()
    assert len({at(level).masks.runs.tobytes() for level in levels}) == 1
    times = race(*(partial(at, level) for level in levels))
    return [(level, rate(FRAMES, seconds)) for level, seconds in zip(levels, times, strict=True)]


def growth(clip):
    larger = np.stack([cv2.resize(frame, None, fx=10**0.5, fy=10**0.5) for frame in clip])
    videos = [repeated(clip), repeated(clip, 10 * FRAMES), repeated(larger)]
    assert all(np.isfinite(one_thread(video).area).all() for video in videos)
    times = race(*(partial(one_thread, video) for video in videos), seconds=0)
    for video, seconds in zip(videos, times, strict=True):
        yield "x".join(map(str, video.shape)), f"{1000 * seconds:.1f}", f"{seconds / times[0]:.1f}x"


def main():
    options = arguments(__doc__)
    cv2.setNumThreads(1)
    yardstick = bagls.yardstick(options.data)
    chosen = list(clips(options.data, SHAPE))[::5]
    clip = chosen[0][1]
    table = partial(publish, write=options.write, timed=True)
    rates = ["Yardstick, frames/s", "rima, frames/s", "Ratio"]
    header = ["Clip", *rates, "Two threads, frames/s", "Over one thread", "Two runs at once"]
    header += ["IoU with the yardstick"]
    table("glottis-speed", header, by_clip(chosen, yardstick))
    table("glottis-forms", ["Input", "Size", *rates], by_form(options.data, clip, yardstick))
    table("glottis-searched", ["Input", "Size", "Frames/s"], searched(options.data, clip))
    table("glottis-levels", ["SIMD level", "Frames/s"], by_level(clip))
    table("glottis-growth", ["Size", "ms", "Over the first"], growth(clip))


if __name__ == "__main__":
    main()
