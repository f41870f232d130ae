"""The measures' errors on known signals, on simulated videos, and against BAGLS's midlines."""

import csv
from pathlib import Path

import numpy as np

import rima
from bagls import stacks
from harness import arguments, publish
from rima.simulate.motion import pulse

FPS = 4000
FRAMES = np.arange(2000)
SHAPES = [
    lambda phase: pulse(phase, 0.6, 1.5),
    lambda phase: pulse(phase, 0.4, 0.7),
    lambda phase: pulse(phase, 0.75, 2) ** 2,
    lambda phase: np.interp(phase, [0, 0.3, 0.5], [0, 1, 0]),
    lambda phase: np.sin(np.pi * phase) ** 2,
]


def true_shape(cycle):
    """The measures of one finely sampled cycle that starts shut, by their definitions."""
    amplitude = np.ptp(cycle)
    opened = np.flatnonzero(cycle > cycle.min() + 0.05 * amplitude) / len(cycle)
    peak = cycle.argmax() / len(cycle)
    closing = opened[-1] - peak
    return {
        "open_quotient": opened[-1] - opened[0],
        "closing_quotient": closing,
        "speed_quotient": (peak - opened[0]) / closing,
        "rate_quotient": (1 - closing) / closing,
        "gap_index": cycle.min() / cycle.max(),
        "amplitude_px": amplitude,
        "normalised_declination_rate": -np.diff(cycle).min() * len(cycle) / amplitude,
    }


def known_signals():
    rng, errors = np.random.default_rng(0), []
    for shape in SHAPES:
        true = true_shape(shape(np.arange(20_000) / 20_000))
        for hertz in np.geomspace(80.3, 699, 30):
            clean = 300 * shape((FRAMES * hertz / FPS + rng.random()) % 1)
            noisy = clean + 100 + rng.normal(size=len(FRAMES))
            periods = FPS / hertz * (1 + 0.0177 * rng.normal(size=400))
            phase = np.interp(FRAMES + 60, np.cumsum(periods), np.arange(400))
            seen = periods[int(phase[0]) + 2 : int(phase[-1])]
            jitter = 100 * abs(np.diff(seen)).mean() / seen.mean()
            signals = clean, noisy, noisy / 1e4, 300 * shape(phase % 1)
            *waves, jittered = (rima.measure_waveform(signal, FPS) for signal in signals)
            timed, fine = hertz <= 440, FPS / hertz >= 16
            errors.append(
                [
                    np.max([100 * abs(wave.f0_hz / hertz - 1) for wave in waves]),
                    waves[0].jitter_percent if timed else 0,
                    100 * abs(jittered.jitter_percent / jitter - 1) if timed else 0,
                    *(
                        np.max([abs(getattr(wave, name) - true[name]) for wave in waves])
                        if fine
                        else 0
                        for name in ("open_quotient", "speed_quotient")
                    ),
                ]
            )
    lines = [
        ("Fundamental frequency, 80 to 700 Hz", "{:.3f}%"),
        ("Jitter of a clean, periodic signal, up to 440 Hz", "{:.3f}%"),
        ("Jitter of 2%, up to 440 Hz", "{:.0f}% of it"),
        ("Open quotient, 16 or more frames a cycle", "{:.3f}"),
        ("Speed quotient, 16 or more frames a cycle", "{:.3f}"),
    ]
    worst = np.max(errors, axis=0)
    return [(name, form.format(error)) for (name, form), error in zip(lines, worst, strict=True)]


def whole_chain():
    voice = {"gap": 0.1, "amplitude_asymmetry": 0.2, "phase_asymmetry": 0.05, "tilt_deg": 8}
    relative = ["f0_hz", "amplitude_px", "amplitude_to_length_px", "declination_rate_px_per_s"]
    relative += ["normalised_declination_rate", "amplitude_quotient_s", "stiffness_per_s"]
    columns, cases = [], [(1000, 113), (2000, 113), (2000, 223), (4000, 113), (4000, 223)]
    cases += [(4000, 443), (4000, 701), (10000, 223), (10000, 701)]
    # Two cycles at a very high rate give the true shape, which is the same at every pitch.
    fine = rima.simulate_larynx(2000, (16, 16), fps=1e5, f0_hz=100, **voice)
    area = (fine.left_area + fine.right_area) * 16**2
    start = np.flatnonzero((area[:-1] == area.min()) & (area[1:] > area.min()))[0]
    true = true_shape(area[start : start + 1000])
    true |= {"jitter_percent": 0, "shimmer_db": 0, "shimmer_percent": 0, "time_periodicity": 1}
    true |= {"amplitude_periodicity": 1, "phase_asymmetry": 0.05, "amplitude_symmetry": 0.8 / 1.2}
    true["spatial_symmetry"] = (fine.left_area - fine.right_area).sum() * 16**2 / area.sum()
    true["amplitude_to_length_px"] = true["amplitude_px"] / (0.4 * 256)
    for fps, hertz in cases:
        made = rima.simulate_larynx(1000, fps=fps, f0_hz=hertz, drift_px=3, **voice)
        found = rima.measure_vibration(rima.segment_glottis(made.video, fps))
        steepness = true["normalised_declination_rate"] * hertz
        true |= {
            "f0_hz": hertz,
            "stiffness_per_s": steepness,
            "amplitude_quotient_s": 1 / steepness,
        }
        true["declination_rate_px_per_s"] = steepness * true["amplitude_px"]
        column = []
        for name, (mean, *_) in found.measures.items():
            if name in relative:
                cell = f"{100 * (mean / true[name] - 1):+z.{2 if name == 'f0_hz' else 0}f}%"
            else:
                cell = f"{mean - true[name]:+z.3f}" if name in true else f"{mean:.0f}"
            column.append("–" if np.isnan(mean) else cell)
        columns.append([*column, f"{found.tilt_deg - 8:+z.1f}°"])
    header = ["Error of", *(f"{hertz} Hz at {fps:,}" for fps, hertz in cases)]
    names = [f"`{name}`" + ("" if name in true else " (its value)") for name in found.measures]
    return header, zip([*names, "`tilt_deg`"], *columns, strict=True)


def still_fold():
    """The least share of the motion that goes to the fold that moves."""
    shares = []
    for seed, tilt in enumerate([0, 0, 5, -5, 20, -45]):
        side = (-1) ** seed
        made = rima.simulate_larynx(300, seed=seed, tilt_deg=tilt, amplitude_asymmetry=side)
        shares.append([])
        for masks in made.masks, rima.segment_glottis(made.video):
            found = rima.measure_vibration(masks, made.fps)
            moving, still = np.ptp([found.left_area, found.right_area], axis=1)[::side]
            shares[-1].append(moving / (moving + still))
    return [f"{100 * share:.0f}%" for share in np.min(shares, axis=0)]


def midlines(data: Path):
    """The median and 90th percentile of the angle's error, on experts' masks and on rima's."""
    with (data / "bagls/midline.csv").open() as file:
        points = {int(row[0]): list(map(float, row[1:])) for row in list(csv.reader(file))[1:]}
    errors = []
    for stack in stacks(data):
        x, y, last_x, last_y = np.array([points[number] for number in stack.numbers]).T
        true = np.median(np.degrees(np.arctan2(last_x - x, last_y - y)))
        sources = stack.masks, rima.segment_glottis(stack.video)
        errors.append([abs(rima.measure_vibration(masks).tilt_deg - true) for masks in sources])
    quantiles = np.percentile(np.nan_to_num(errors, nan=90), [50, 90], axis=0)
    return [[f"{error:.1f}°" for error in row] for row in quantiles]


def main():
    options = arguments(__doc__)
    publish("voice-signals", ["Measure", "Worst error"], known_signals(), write=options.write)
    median, ninetieth = midlines(options.data)
    rows = [
        ["Angle on BAGLS's 35 stacks: median error", *median],
        ["The same: 90th percentile", *ninetieth],
        ["One simulated fold lies still: the other's least share of the motion", *still_fold()],
    ]
    publish("voice-midline", ["", "True masks", "rima's masks"], rows, write=options.write)
    publish("voice-chain", *whole_chain(), write=options.write)


if __name__ == "__main__":
    main()
