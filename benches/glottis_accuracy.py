"""How well the three methods find the glottis: on BAGLS, on altered copies, and where none is."""

from collections import defaultdict
from functools import partial

import cv2
import numpy as np

import bagls
import marked
import rima
from harness import arguments, publish

RNG = np.random.default_rng(0)


def scores(segment, cases):
    return [rima.score(segment(video), marks) for video, marks in cases]


def pooled(results):
    return rima.Score(*map(np.concatenate, zip(*results, strict=True)))


def each_frame(change, video):
    return np.array([change(frame) for frame in video])


def noisy(video, deviation):
    noise = deviation * RNG.standard_normal(video.shape, np.float32)
    return np.rint(video + noise).clip(0, 255).astype(np.uint8)


def turned(video, degrees):
    """On a canvas that holds all of the frame."""
    size = np.array(video.shape[:0:-1])
    matrix = cv2.getRotationMatrix2D(tuple(size / 2 - 0.5), degrees, 1)
    canvas = (abs(matrix[:, :2]) @ size).astype(int)
    matrix[:, 2] += (canvas - size) / 2
    return each_frame(lambda frame: cv2.warpAffine(frame, matrix, tuple(canvas)), video)


def by_set(data):
    def parts(aside, values, figure=np.mean):
        return (f"{figure(values[chosen]):.3f}" for chosen in (aside == 0, aside == 1, aside >= 0))

    for name, cases in marked.marked_sets(data).items():
        aside, iou, _ = marked.outcomes(cases)
        yield name, f"{np.sum(aside == 0):,} and {np.sum(aside == 1)}", *parts(aside, iou)
        if name == "BAGLS stacks":
            yield (
                "The worst of them",
                "",
                *parts(aside[::50], iou.reshape(-1, 50).mean(axis=1), np.min),
            )


def by_method(segmenters, stacks, clips):
    cameras = defaultdict(list)
    for index, stack in enumerate(stacks):
        cameras[stack.camera].append(index)
    columns = []
    for segment in segmenters.values():
        results = scores(segment, [(stack.video, stack.masks) for stack in stacks])
        stills = pooled(results)
        column = {
            "Stills, mean IoU": stills.mean_iou,
            "Open frames": stills.open_iou,
            "Worst recording": min(result.mean_iou for result in results),
        }
        for camera, members in sorted(cameras.items()):
            column[f"{camera} ({len(members)})"] = pooled([results[i] for i in members]).mean_iou
        column["Masks on consecutive clips"] = pooled(scores(segment, clips)).mean_iou
        columns.append((column, stills.area_mse))
    errors = dict(zip(segmenters, (error for _, error in columns), strict=True))
    for name in columns[0][0]:
        yield name, *(f"{column[name]:.3f}" for column, _ in columns)
    yield "Stills, area's mean squared error, px²", *(f"{error:,.0f}" for error in errors.values())
    decreases = (1 - error / errors["`rayleigh`"] for error in errors.values())
    yield "Its decrease from `rayleigh`'s", *(f"{decrease:.1%}" for decrease in decreases)


def altered_stills(stacks):
    def enlarged(video, masks):
        larger = each_frame(partial(cv2.resize, dsize=None, fx=2, fy=2), video)
        return larger, masks.repeat(2, axis=1).repeat(2, axis=2)

    changes = {
        "None": lambda *pair: pair,
        "Turned 90°": lambda *pair: [np.rot90(frames, axes=(1, 2)) for frames in pair],
        "Turned 40°": lambda video, masks: (
            turned(video, 40),
            turned(masks * np.uint8(255), 40) > 127,
        ),
        "Enlarged 2x": enlarged,
        "12 bits in 16": lambda video, masks: (video * np.uint16(16), masks),
        "Noise of σ 5 added": lambda video, masks: (noisy(video, 5), masks),
    }
    plain, aside = None, np.array([marked.is_aside(stack.recording) for stack in stacks])
    for name, change in changes.items():
        cases = (change(stack.video, stack.masks) for stack in stacks)
        iou = np.array([result.mean_iou for result in scores(rima.segment_glottis, cases)])
        plain = iou if plain is None else plain
        differences = (iou - plain)[~aside], (iou - plain)[aside], iou - plain
        yield name, f"{iou.mean():.3f}", *(f"{each.mean():+z.3f}" for each in differences)


def altered_clips(segmenters, clips):
    def mostly_closed(video, marks):
        least_open = np.argsort(rima.segment_glottis(video).area)[:3]
        return np.concatenate([video, video[np.resize(least_open, 270)]]), marks

    def thirds(video, marks):
        for start in range(0, 30, 10):
            if part := {frame % 10: marks[frame] for frame in marks if frame - start in range(10)}:
                yield video[start : start + 10], part

    sets = {
        "Noise of σ 4 added": [(noisy(video, 4), marks) for video, marks in clips],
        "40% of the contrast": [(noisy(0.4 * video + 40, 1), marks) for video, marks in clips],
        "Followed by 270 of its least open frames": [mostly_closed(*clip) for clip in clips],
        "Cut into 10 frames, under one cycle": [part for clip in clips for part in thirds(*clip)],
    }
    for name, cases in sets.items():
        yield name, *(f"{pooled(scores(segment, cases)).mean_iou:.3f}" for segment in segmenters)


def presence(data, stacks, clips):
    def covered(video):
        rows, columns = np.nonzero(np.asarray(rima.segment_glottis(video).masks).any(axis=0))
        top, left = max(rows.min() - 20, 0), max(columns.min() - 25, 0)
        video = video.copy()
        box = video[:, top : rows.max() + 20, left : columns.max() + 25]
        box[:] = np.median(box)
        return video

    def panned(picture, step):
        shifts = (np.float32([[1, 0, n * step], [0, 1, n * step / 2]]) for n in range(30))
        size, border = picture.shape[::-1], cv2.BORDER_REFLECT
        return noisy(
            np.array([cv2.warpAffine(picture, m, size, borderMode=border) for m in shifts]), 2
        )

    photographs = [cv2.imread(str(path), 0) for path in sorted((data / "bsds").glob("*.jpg"))]
    widest = [stack.video[stack.masks.sum(axis=(1, 2)).argmax()] for stack in stacks]
    # Something hides the glottis throughout clip 470.
    shown = {name: video for name, video in clips.items() if name != "470"}
    found = {
        name: video for name, video in clips.items() if (rima.segment_glottis(video).area > 0).any()
    }
    blank = np.full((30, 256, 256), 100)
    sets = {
        "Real clips": (shown, shown.values()),
        "A real open glottis, motionless": (
            [stack.recording for stack in stacks],
            (panned(frame, 0) for frame in widest),
        ),
        "Blank frames and noise": (range(20), (noisy(blank, 3 * step) for step in range(20))),
        "Photographs, still": (range(len(photographs)), (panned(each, 0) for each in photographs)),
        "Photographs, panning": (
            range(len(photographs)),
            (panned(each, 0.6) for each in photographs),
        ),
        "Real clips with the glottis covered": (found, map(covered, found.values())),
    }
    for name, (numbers, videos) in sets.items():
        shares = np.array(
            [np.isfinite(rima.segment_glottis(video).area).mean() for video in videos]
        )
        aside = np.array([marked.is_aside(number) for number in numbers])
        yield (
            name,
            len(shares),
            *(f"{part.mean():.1%}" for part in (shares[~aside], shares[aside], shares)),
        )


def long_recordings():
    for drift, fading, gap in ((30, 0.5, 0), (80, 0.7, 0.1)):
        larynx = rima.simulate_larynx(4000, f0_hz=200, drift_px=drift, fading=fading, gap=gap)
        found = rima.score(rima.segment_glottis(larynx.video), larynx.masks)
        cycles = found.area.reshape(-1, 20).sum(axis=1) / larynx.area.reshape(-1, 20).sum(axis=1)
        steps = abs(np.diff(cycles))
        at_border = np.arange(1, len(cycles)) % 15 == 0
        name = f"{drift} px of drift, {fading:.0%} of the light lost, gap {gap}"
        yield (
            name,
            f"{found.mean_iou:.3f}",
            *(f"{steps[at].max():.1%}" for at in (at_border, ~at_border)),
        )


def calibration(stacks):
    for first in (0, 3, 6):
        chosen, pairs = np.arange(first, 50, 10), []
        for stack in stacks:
            try:
                settings = rima.calibrate(stack.video, {n: stack.masks[n] for n in chosen})
            except ValueError:  # Five closed frames teach nothing.
                settings = None
            results = (rima.segment_glottis(stack.video, settings=s) for s in (None, settings))
            pairs.append(
                [np.delete(rima.score(r, stack.masks).iou, chosen).mean() for r in results]
            )
        before, after = np.transpose(pairs)
        counts = (int(changed.sum()) for changed in (after > before + 0.01, after < before - 0.01))
        yield ", ".join(map(str, chosen)), f"{before.mean():.3f}", f"{after.mean():.3f}", *counts


def main():
    options = arguments(__doc__)
    table = partial(publish, write=options.write)
    stacks, clips = list(bagls.stacks(options.data)), dict(bagls.clips(options.data))
    marks = {name: bagls.clip_masks(options.data, name) for name in clips}
    with_marks = [(clips[name], marks[name]) for name in clips if marks[name]]
    sketch = bagls.yardstick(options.data)
    segmenters = {
        "`adaptive`": rima.segment_glottis,
        "Yardstick": lambda video: rima.Segmentation.from_masks(sketch(video)),
        "`planar`": partial(rima.segment_glottis, method="planar"),
        "`rayleigh`": partial(rima.segment_glottis, method="rayleigh"),
    }
    table("sets", ["Set", "Frames", "In sight", "Kept aside", "All"], by_set(options.data))
    table("accuracy", ["", *segmenters], by_method(segmenters, stacks, with_marks))
    table(
        "altered-stills",
        ["Change", "Mean IoU", "Difference in sight", "Kept aside", "All"],
        altered_stills(stacks),
    )
    rows = altered_clips([*segmenters.values()][:2], with_marks)
    table("altered-clips", ["Change", *[*segmenters][:2]], rows)
    rows = presence(options.data, stacks, clips | dict(bagls.clips(options.data, "more-clips")))
    table("presence", ["Input", "Recordings", "In sight", "Kept aside", "All"], rows)
    header = ["4,000 frames", "Mean IoU", "Largest step at a block's border", "Elsewhere"]
    table("long-recordings", header, long_recordings())
    header = ["Marked frames", "Default", "Calibrated", "Better by 0.01", "Worse by 0.01"]
    table("calibration", header, calibration(stacks))


if __name__ == "__main__":
    main()
