"""Measuring a long recording beside segmenting it, and the cost of its report."""

import tempfile
from pathlib import Path

import numpy as np

import rima
from harness import arguments, publish, race
from rima.report import write_report, write_waveform_picture

PIECE, PIECES, FPS = 400, 80, 4000


def row(hertz, folder):
    # A piece holds whole cycles, so that it can be repeated without filling 4 GB.
    made = rima.simulate_larynx(PIECE, (512, 256), f0_hz=hertz, tilt_deg=8, shimmer_percent=3)
    video = np.tile(made.video, (4, 1, 1))
    masks = rima.segment_glottis(video, FPS).masks
    repeats = PIECES * PIECE // len(video)
    long = rima.Segmentation.from_masks(rima.Masks.concatenate([masks] * repeats), FPS)
    vibration = rima.measure_vibration(long, threads=1)
    assert abs(vibration.f0_hz / hertz - 1) < 0.001, vibration
    frames = np.broadcast_to(made.video[0], long.masks.shape)
    segmenting, *times = race(
        lambda: rima.segment_glottis(video, FPS, threads=1),
        lambda: rima.measure_waveform(long),
        lambda: rima.measure_vibration(long, threads=1),
        lambda: rima.measure_vibration(long, threads=1).pvg,
        lambda: write_waveform_picture(folder / "a.png", vibration, frames),
        lambda: write_report(folder / "a.html", vibration, frames),
    )
    size = (folder / "a.html").stat().st_size / 1e6
    cells = [f"{1000 * seconds:.0f} ms" for seconds in (repeats * segmenting, *times)]
    return [f"{hertz} Hz", *cells, f"{size:.2f} MB"]


def main():
    options = arguments(__doc__)
    header = ["Pitch", "Segmenting", "`measure_waveform`", "`measure_vibration`", "and its PVG"]
    header += ["`waveform.png`", "`report.html`", "Its size"]
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(hertz, Path(folder)) for hertz in (110, 230, 690)]
    publish("voice-speed", header, rows, write=options.write, timed=True)


if __name__ == "__main__":
    main()
