"""`temporal_tv`, `label`, `fit_gmm` and `to_grey` beside their fastest peers, on one thread."""

from functools import partial

import cv2
import numpy as np
from scipy import ndimage
from scipy.special import logsumexp
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from harness import arguments, publish, race
from rima import kernels
from rima._core import simd

rng = np.random.default_rng(0)


def timed(name, ours, theirs):
    """A row: both times, and the ratio at the best SIMD level and then at each lower one."""
    levels = simd.available()[::-1]

    def at(level):
        simd.select(level)
        ours()

    # Each runs twice in a row, so that none finds the cache as another left it.
    runners = [theirs, *(partial(at, level) for level in levels)]
    times = race(*(runner for runner in runners for _ in range(2)), seconds=0.15, rounds=2)
    peer, *own = times[1::2]
    simd.select(levels[0])
    return [name, f"{peer * 1e3:.3f}", f"{own[0] * 1e3:.3f}", *(f"{peer / t:.1f}x" for t in own)]


def opencv_variation(video):
    total, change = np.zeros(video.shape[1:3], np.float32), None
    grey = (cv2.cvtColor(f, cv2.COLOR_RGB2GRAY) if f.ndim == 3 else f for f in video)
    before = next(grey)
    for frame in grey:
        change = cv2.absdiff(frame, before, change)
        cv2.accumulate(change, total)
        before = frame
    return total


def variation_rows():
    def noise(*shape, bits=8):
        return rng.integers(0, 2**bits, shape, np.min_scalar_type(2**bits - 1))

    usual = noise(300, 512, 256)
    for name, video in {
        "30 x 64x64": noise(30, 64, 64),
        "30 x 512x256": usual[:30],
        "300 x 512x256": usual,
        "300 x 120x250": noise(300, 120, 250),
        "40 x 1080x1920": noise(40, 1080, 1920),
        "300 x 512x256, 12 bits": noise(300, 512, 256, bits=12),
        "300 x 300x150, a crop": usual[:, 100:400, 50:200],
        "300 x 256x128, every other pixel": usual[:, ::2, ::2],
        "100 x 512x256, RGB": noise(100, 512, 256, 3),
    }.items():
        ours, theirs = partial(kernels.temporal_tv, video), partial(opencv_variation, video)
        # OpenCV rounds its grey in another way.
        np.testing.assert_allclose(ours(), theirs(), atol=8 if video.ndim == 4 else 0)
        yield timed(name, ours, theirs)


def masks(rows, columns):
    slit = np.zeros((rows, columns), np.uint8)
    cv2.ellipse(slit, (columns // 2, rows // 2), (columns // 20, rows // 5), 10, 0, 360, 1, -1)
    smooth = cv2.GaussianBlur(rng.random((rows, columns), np.float32), (0, 0), 4)
    yield "one glottis", slit
    yield "1% specks", (rng.random(slit.shape) < 0.01).view(np.uint8)
    yield "blobs", (smooth > 0.505).view(np.uint8)
    yield "50% noise", (rng.random(slit.shape) < 0.5).view(np.uint8)


def label_each(label, batch):
    for mask in batch:
        label(mask)


def label_rows():
    # A processor learns the branches of one small mask that it sees again and again.
    cases = {}
    for count, rows, columns in [(64, 128, 128), (8, 512, 256), (1, 2048, 2048)]:
        for _ in range(count):
            for kind, mask in masks(rows, columns):
                cases.setdefault(f"{count} x {rows}x{columns}, {kind}", []).append(mask)
    [blobs] = cases["1 x 2048x2048, blobs"]
    cases["1 x 1024x1024, blobs, every other pixel"] = [blobs[::2, ::2]]
    cases["1 x 1024x1024, blobs, Fortran order"] = [np.asfortranarray(blobs[:1024, :1024])]
    for name, batch in cases.items():
        for neighbours, structure in [(4, None), (8, np.ones((3, 3), bool))]:
            ours = partial(kernels.label, structure=structure)
            theirs = partial(cv2.connectedComponents, connectivity=neighbours)
            np.testing.assert_array_equal(ours(batch[0])[0], ndimage.label(batch[0], structure)[0])
            assert ours(batch[0])[1] == theirs(batch[0])[0] - 1
            sides = (partial(label_each, label, batch) for label in (ours, theirs))
            yield timed(f"{name}, {neighbours} neighbours", *sides)


def mixture_rows():
    def draw(size, means, deviations):
        which = rng.integers(len(means), size=size)
        return rng.normal(np.take(means, which), np.take(deviations, which))[:, None]

    apart = [60, 160], [12, 25]
    for name, samples, components in [
        ("1,000, two apart", draw(1000, *apart), 2),
        ("30,000, two apart", draw(30_000, *apart), 2),
        ("30,000, two apart, 8 bits", draw(30_000, *apart).clip(0, 255).astype(np.uint8), 2),
        ("30,000, two overlapping", draw(30_000, [100, 125], [10, 15]), 2),
        ("30,000, one narrow", draw(30_000, [20, 160], [1, 25]), 2),
        ("30,000, five", draw(30_000, [20, 70, 110, 170, 220], [8, 12, 9, 15, 10]), 5),
        ("300,000, two apart", draw(300_000, *apart), 2),
    ]:
        ours = partial(kernels.fit_gmm, samples, components)
        theirs = partial(GaussianMixture(components, random_state=0).fit, samples)
        weights, means, variances, *_ = ours()
        logs = np.log(weights**2 / (2 * np.pi * variances)) - (samples - means) ** 2 / variances
        assert logsumexp(logs / 2, axis=1).mean() > theirs().score(1.0 * samples) - 1e-4
        yield timed(name, ours, theirs)


def grey_rows():
    for name, shape, dtype in [
        ("512x256, RGB", (512, 256, 3), np.uint8),
        ("2048x2048, RGB", (2048, 2048, 3), np.uint8),
        ("512x256, RGBA", (512, 256, 4), np.uint8),
        ("512x256, RGB, 16 bits", (512, 256, 3), np.uint16),
    ]:
        colours = rng.integers(0, 256, shape, dtype)
        code = cv2.COLOR_RGB2GRAY if shape[2] == 3 else cv2.COLOR_RGBA2GRAY
        ours, theirs = partial(kernels.to_grey, colours), partial(cv2.cvtColor, colours, code)
        np.testing.assert_allclose(ours().astype(int), theirs(), atol=1)
        yield timed(name, ours, theirs)


def main():
    write = arguments(__doc__).write
    cv2.setNumThreads(1)
    for table, peer, rows in [
        ("temporal-tv-speed", "OpenCV", variation_rows),
        ("label-speed", "OpenCV", label_rows),
        ("fit-gmm-speed", "scikit-learn", mixture_rows),
        ("to-grey-speed", "OpenCV", grey_rows),
    ]:
        header = ["Input", f"{peer}, ms", "rima, ms", *simd.available()[::-1]]
        with threadpool_limits(1):
            publish(table, header, list(rows()), write=write, timed=True)


if __name__ == "__main__":
    main()
