"""Still images and their kernels beside OpenCV, SciPy and scikit-image, on one thread."""

import os

import cv2
import numpy as np
from scipy import ndimage
from skimage import filters

import rima
from harness import arguments, publish, race
from rima import kernels
from rima._core import simd


def mosaic(photographs, side):
    """A square of different photographs, as far as they last."""
    rows, columns = -(-side // 321), -(-side // 481)
    tiles = [
        [photographs[(r * columns + c) % len(photographs)] for c in range(columns)]
        for r in range(rows)
    ]
    return np.ascontiguousarray(np.block(tiles)[:side, :side])


def duration(seconds):
    return f"{seconds * 1e6:,.0f} µs" if seconds < 0.01 else f"{seconds * 1e3:,.0f} ms"


def row(work, ours, peer_name, peer, rounds=3):
    our_time, peer_time = race(ours, peer, seconds=0.2, rounds=rounds)
    return work, duration(our_time), peer_name, duration(peer_time), f"{peer_time / our_time:,.1f}x"


def segmenting(name, image):
    result = rima.segment_image(image)

    def grey():
        return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)

    plane = image if image.ndim == 2 else kernels.to_grey(image)
    expected = np.digitize(cv2.medianBlur(cv2.medianBlur(plane, 3), 3), result.thresholds, True)
    assert np.array_equal(result.labels, expected)
    levels = 256 ** min(image.itemsize, 2)
    table = kernels.classify(np.arange(levels), result.thresholds)

    def opencv():
        smoothed = cv2.blur(cv2.medianBlur(grey(), 3), (3, 3))
        cv2.calcHist([smoothed], [0], None, [256], [0, levels])
        return cv2.LUT(smoothed, table)

    return row(name, lambda: rima.segment_image(image, threads=1), "OpenCV", opencv)


def median(name, image, size, peer_name):
    peer = {"OpenCV": cv2.medianBlur, "SciPy": ndimage.median_filter}[peer_name]
    mode = "nearest" if peer_name == "OpenCV" else "reflect"
    assert np.array_equal(kernels.median_filter(image, size, mode=mode), peer(image, size))
    name = f"`median_filter` {size}x{size}, {name}"
    return row(
        name,
        lambda: kernels.median_filter(image, size, threads=1),
        peer_name,
        lambda: peer(image, size),
        2,
    )


def otsu(name, image):
    def opencv():
        return cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[0]

    assert kernels.threshold_otsu(image) == filters.threshold_otsu(image)
    return row(f"`threshold_otsu`, {name}", lambda: kernels.threshold_otsu(image), "OpenCV", opencv)


def multiotsu(image, classes):
    def ours():
        return kernels.threshold_multiotsu(image, classes)

    answers = []
    (peer_time,) = race(
        lambda: answers.append(filters.threshold_multiotsu(image, classes)), seconds=0.1, rounds=1
    )
    (our_time,) = race(ours, seconds=0.1)
    assert np.array_equal(ours(), answers[0])
    name = f"`threshold_multiotsu`, {classes} classes, 512x512"
    return (
        name,
        duration(our_time),
        "scikit-image",
        duration(peer_time),
        f"{peer_time / our_time:,.0f}x",
    )


def main():
    options = arguments(__doc__)
    cv2.setNumThreads(1)
    # The drop-in thresholds take no `threads`, and use the cores that the process may run on.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    pictures = [rima.read_image(path) for path in sorted((options.data / "bsds").glob("*.jpg"))]
    pictures = [picture if len(picture) == 321 else picture.swapaxes(0, 1) for picture in pictures]
    greys = [kernels.to_grey(picture) for picture in pictures]
    tiny, small, large = (mosaic(greys, side) for side in (128, 512, 4096))
    colour = np.dstack(
        [mosaic([picture[..., band] for picture in pictures], 512) for band in range(3)]
    )
    rng = np.random.default_rng(0)
    deep = small.astype(np.uint16) * 16 + rng.integers(0, 16, small.shape, np.uint16)
    noise = rng.integers(0, 256, small.shape, np.uint8)
    frames = rima.simulate_larynx(300, (512, 256)).video
    variation = np.abs(np.diff(frames.astype(np.int16), axis=0)).sum(axis=0).astype(np.uint32)
    header = ["Work", "rima", "Peer", "Its time", "Ratio"]

    rows = [
        segmenting("128x128", tiny),
        segmenting("512x512", small),
        segmenting("4096x4096", large),
        segmenting("512x512, noise", noise),
        segmenting("512x512, RGB", colour),
        segmenting("512x512, 12 bits", deep),
        segmenting("512x512, every other column", mosaic(greys, 1024)[:512, ::2]),
    ]
    for level in simd.available():
        simd.select(level)
        rows.append(segmenting(f"512x512, rima held to {level}", small))
    publish("image-speed", header, rows[:-1], write=options.write, timed=True)

    methods = ["gunmm", "plateau", "mixture", "otsu"]
    times = race(*(lambda m=method: rima.segment_image(small, m, threads=1) for method in methods))
    publish("image-method-speed", methods, [map(duration, times)], write=options.write, timed=True)

    rows = [
        median("128x128", tiny, 3, "OpenCV"),
        median("512x512", small, 3, "OpenCV"),
        median("4096x4096", large, 3, "OpenCV"),
        median("512x512, 12 bits", deep, 3, "OpenCV"),
        median("512x512, float32", small.astype(np.float32), 3, "OpenCV"),
        *(median("512x512", small, size, "OpenCV") for size in (5, 9, 25)),
        median("512x256 variation image", variation, 9, "SciPy"),
        median("the same as float64", variation / 300, 9, "SciPy"),
        otsu("128x128", tiny),
        otsu("512x512", small),
        otsu("4096x4096", large),
        otsu("512x512, 12 bits", deep),
        multiotsu(small, 3),
        multiotsu(small, 5),
    ]
    for level in simd.available()[:-1]:
        simd.select(level)
        rows.append(median(f"variation image, rima held to {level}", variation, 9, "SciPy"))
    publish("image-kernel-speed", header, rows, write=options.write, timed=True)


if __name__ == "__main__":
    main()
