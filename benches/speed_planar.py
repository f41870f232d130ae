"""`planar` on one thread, beside the same steps in NumPy and SciPy, and beside `rima.reference`."""

from functools import partial

import numpy as np
from scipy import ndimage

import rima
from harness import arguments, publish, race
from rima._core import simd
from rima.reference import paper


def scipy_block(block, histogram, mixture):
    """The paper's steps with the quickest calls that NumPy and SciPy have for them."""
    curve = paper.contrast_curve(block)
    variation, before = np.zeros(block.shape[1:], np.uint32), curve.take(block[0])
    for frame in block[1:]:
        now = curve.take(frame)
        variation += np.maximum(now, before) - np.minimum(now, before)
        before = now
    variation = ndimage.median_filter(variation, 9)
    maxima = np.concatenate([variation.max(axis=0), variation.max(axis=1)])
    labels, count = ndimage.label(variation > maxima.mean() + maxima.std(), np.ones((3, 3)))
    chosen = ndimage.mean(variation, labels, range(1, count + 1)).argmax()
    masked = block[:, *ndimage.find_objects(labels)[chosen]]
    slice_image = masked[:, :, (masked.shape[2] - 1) // 2].astype(float)
    light = paper.illumination(slice_image)
    kept = 0.25 if mixture else 0
    histogram = (1 - kept) * paper.reflectance_histogram(slice_image, light) + kept * histogram
    mixture = paper.fit_reflectance(histogram, mixture)
    limits = np.ceil(paper.crossing(mixture) * light).astype(block.dtype)
    return np.count_nonzero(masked < limits[:, None], axis=(1, 2)), histogram, mixture


def scipy_areas(video):
    areas, histogram, mixture = [], 0, None
    for start in range(0, len(video), 300):
        area, histogram, mixture = scipy_block(video[start : start + 300], histogram, mixture)
        areas.extend(area)
    return np.array(areas)


def repeated(data, frames):
    """The first real 512x256 clip in which `planar` finds a glottis, again and again."""
    for path in sorted((data / "bagls/clips").glob("*.mp4")):
        clip = rima.open_video(path)[:]
        if clip.shape[1:] == (512, 256) and rima.inspect_planar(clip)[0].reflectance:
            return np.resize(clip, (frames, 512, 256))
    raise FileNotFoundError(f"{data} has no 512x256 clip")


def row(name, video):
    levels = simd.available()[::-1]

    def ours(level):
        simd.select(level)
        return rima.segment_glottis(video, method="planar", threads=1).area

    def reference():
        return rima.reference.segment_glottis(video, method="planar").area

    for area in (reference(), scipy_areas(video)):
        np.testing.assert_array_equal(ours(levels[0]), area)
    runners = reference, partial(scipy_areas, video), *(partial(ours, level) for level in levels)
    plain, scipy, *own = race(*runners, rounds=2)
    ratios = [plain / own[0], *(scipy / time for time in own)]
    return [name, f"{len(video) / own[0]:,.0f}", *(f"{ratio:.0f}x" for ratio in ratios)]


def main():
    options = arguments(__doc__)
    real = repeated(options.data, 1200)
    videos = {
        "1,200 x 512x256, real": real,
        "30 x 512x256, real": real[:30],
        "300 x 512x256, real, 12 bits": real[:300].astype(np.uint16) << 4,
        "300 x 256x128, real, every other pixel": real[:300, ::2, ::2],
        "300 x 96x96, simulated": rima.simulate_larynx(300, (96, 96), length=0.6).video,
        "60 x 768x1024, simulated": rima.simulate_larynx(60, (768, 1024)).video,
    }
    beside_scipy = [f"NumPy and SciPy, {level}" for level in simd.available()[::-1]]
    header = ["Frames", "Frames/s", "`rima.reference`", *beside_scipy]
    rows = [row(name, video) for name, video in videos.items()]
    publish("planar-speed", header, rows, write=options.write, timed=True)


if __name__ == "__main__":
    main()
