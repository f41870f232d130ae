"""Known signals of 2,000 frames at 4,000 frames/s."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rima import measure_waveform
from strategies import layouts, seeds

pytestmark = pytest.mark.filterwarnings("error")
FPS = 4000
FRAMES = np.arange(2000)


def ramp(phase, opening=0.36, closing=0.24):
    return np.clip(np.minimum(phase % 1 / opening, (opening + closing - phase % 1) / closing), 0, 1)


def quarter_sines(phase):
    return 500 * np.sin(np.pi / 2 * ramp(phase))


# Each shape with its open and speed quotient at the default level.
SHAPES = [
    (quarter_sines, 0.581, 1.5),
    (lambda phase: 500 * ramp(phase, 0.2, 0.25), 0.4275, 0.8),
    (lambda phase: 500 * np.sin(np.pi / 2 * ramp(phase, 0.5, 0.25)) ** 2, 0.642, 2),
    (lambda phase: 500 * np.sin(np.pi * phase) ** 2, 0.856, 1),
]


def steady(hertz, frames=2000):
    return quarter_sines(np.arange(frames) * hertz / FPS + 0.8)


def noise(seed=0, frames=2000):
    return np.random.default_rng(seed).normal(size=frames)


@given(st.floats(80, 700), st.sampled_from(SHAPES), st.sampled_from([1e-9, 1, 1e6]), seeds, layouts)
def test_pitch_with_a_gap_and_noise_at_any_scale(hertz, shape, scale, seed, layout):
    area = (shape[0](FRAMES * hertz / FPS) / 4 + 60 + noise(seed)) * scale
    assert measure_waveform(layout(area), FPS).f0_hz == pytest.approx(hertz, rel=0.001)


@pytest.mark.parametrize("hertz", [50, 997])
def test_the_ends_of_the_range_of_pitch(hertz):
    assert measure_waveform(steady(hertz), FPS).f0_hz == pytest.approx(hertz, rel=0.001)


@given(st.floats(80, 440), st.sampled_from(SHAPES), st.floats(0, 1))
def test_a_periodic_signal_has_no_jitter(hertz, shape, start):
    wave = measure_waveform(shape[0](FRAMES * hertz / FPS + start), FPS)
    assert wave.jitter_percent < 0.15


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("hertz", [93, 220, 440])
def test_real_jitter_is_recovered(hertz, shape):
    periods = FPS / hertz * (1 + 0.0177 * noise(frames=300))
    phase = np.interp(FRAMES + 40, np.cumsum(periods), np.arange(300))
    seen = periods[int(phase[0]) + 2 : int(phase[-1])]
    true = 100 * abs(np.diff(seen)).mean() / seen.mean()
    assert measure_waveform(shape[0](phase), FPS).jitter_percent == pytest.approx(true, rel=0.2)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("hertz", [83, 110, 173, 243])
def test_quotients(hertz, shape):
    wave = measure_waveform(shape[0](FRAMES * hertz / FPS) + 100 + noise(), FPS)
    assert wave.open_quotient == pytest.approx(shape[1], abs=0.02)
    assert wave.speed_quotient == pytest.approx(shape[2], abs=0.15)


def test_every_formula():
    wave = measure_waveform(steady(110) + 125, FPS, length_px=50)
    closing, steepest = 0.24 * 0.968, np.pi / 2 / 0.24
    expected = {
        "closing_quotient": closing,
        "rate_quotient": (1 - closing) / closing,
        "gap_index": 0.2,
        "amplitude_px": 500,
        "amplitude_to_length_px": 10,
        "declination_rate_px_per_s": 500 * steepest * 110,
        "normalised_declination_rate": steepest,
        "amplitude_quotient_s": 1 / (steepest * 110),
        "stiffness_per_s": steepest * 110,
        "time_periodicity": 1,
    }
    assert {name: getattr(wave, name) for name in expected} == pytest.approx(expected, rel=0.03)
    assert not wave.reasons
    assert wave.measures["f0_hz"].cycles == len(wave.cycles) == 54
    assert wave.cycles["start_s"] * 110 % 1 == pytest.approx(0.2, abs=0.02)
    assert measure_waveform(steady(110), FPS, open_level=0.5).open_quotient == pytest.approx(
        0.4, 0.01
    )


@pytest.mark.parametrize("scale", [0.01, 100])
def test_shimmer_does_not_depend_on_scale(scale):
    phase = FRAMES * 220 / FPS
    wave = measure_waveform(scale * quarter_sines(phase) * (1 + 0.05 * (-1) ** (phase // 1)), FPS)
    assert wave.shimmer_percent == pytest.approx(10, rel=0.02)
    assert wave.shimmer_db == pytest.approx(20 * math.log10(1.05 / 0.95), rel=0.02)
    assert wave.amplitude_periodicity == pytest.approx(0.95 / 1.05, rel=0.005)


@pytest.mark.parametrize("decibels", [10, 30])
def test_harmonics_to_noise(decibels):
    area = steady(173) + steady(173).std() * 10 ** (-decibels / 20) * noise()
    assert measure_waveform(area, FPS).hnr_db == pytest.approx(decibels, abs=1)


@pytest.mark.parametrize("drift", [FRAMES, 200 + 150 * np.sin(FRAMES / 100)])
def test_drift(drift):
    wave = measure_waveform(steady(143) + drift, FPS)
    assert wave.f0_hz == pytest.approx(143, rel=0.001)
    assert wave.open_quotient == pytest.approx(0.581, abs=0.02)


@pytest.mark.parametrize("ends", [(100, 400), (600, 150)])
def test_gliding_pitch(ends):
    hertz = np.linspace(*ends, len(FRAMES))
    wave = measure_waveform(quarter_sines(np.cumsum(hertz) / FPS), FPS)
    middles = (wave.cycles["start_frame"] + wave.cycles["end_frame"]) / 2
    assert wave.cycles["f0_hz"] == pytest.approx(np.interp(middles, FRAMES, hertz), rel=0.01)
    assert len(wave.cycles) > hertz.sum() / FPS - 4


@pytest.mark.parametrize(("second", "lag"), [(0.7, 0.35), (1, 0.25), (0.6, 0.4), (0.2, 0.5)])
def test_two_peaks_in_a_cycle(second, lag):
    phase = FRAMES * 130 / FPS
    area = ramp(phase, 0.15, 0.15) + second * ramp(phase - lag, 0.15, 0.15)
    assert measure_waveform(area, FPS).f0_hz == pytest.approx(130, rel=0.001)


@pytest.mark.parametrize("hertz", [123, 223, 443])
@pytest.mark.parametrize("lower", [0.7, 0.55, 0.4])
def test_high_and_low_openings_in_turn_are_shimmer_and_not_half_the_pitch(hertz, lower):
    phase = FRAMES * hertz / FPS
    wave = measure_waveform(quarter_sines(phase) * np.where(phase % 2 < 1, 1, lower) + noise(), FPS)
    assert wave.f0_hz == pytest.approx(hertz, rel=0.001)
    assert wave.shimmer_percent == pytest.approx(200 * (1 - lower) / (1 + lower), rel=0.05)


@pytest.mark.parametrize("level", [0, 900, np.nan])
def test_the_measures_cover_the_voiced_stretches(level):
    pause = level + noise(frames=700)
    wave = measure_waveform(np.r_[pause, steady(173, 1000), pause, steady(173, 1013)], FPS)
    np.testing.assert_allclose(wave.voiced, [(700, 1700), (2400, 3413)], atol=70)
    assert wave.f0_hz == pytest.approx(173, rel=0.001)
    assert wave.jitter_percent < 0.15


@pytest.mark.parametrize("hertz", [200, 250, 400])
def test_pauses_add_no_jitter_at_a_pitch_that_divides_the_capture_rate(hertz):
    phase = FRAMES * hertz / FPS
    area = np.where(phase // (hertz // 10) % 2, 0, quarter_sines(phase))
    wave = measure_waveform(area + noise(), FPS)
    assert wave.jitter_percent < 0.15
    if FPS / hertz >= 16:
        assert wave.normalised_declination_rate == pytest.approx(np.pi / 2 / 0.24, rel=0.15)


def test_a_stretch_is_chosen_by_the_sources_frame_numbers():
    area = np.r_[steady(120), steady(210)]
    wave = measure_waveform(area, FPS, stretch=(2500, None), first_frame=500)
    assert wave.f0_hz == pytest.approx(210, rel=0.001)
    np.testing.assert_allclose(wave.voiced, [(2500, 4500)], atol=40)
    assert measure_waveform(area, FPS, stretch=slice(2000)).f0_hz == pytest.approx(120, rel=0.001)


@pytest.mark.parametrize("odd", [np.nan, 5000])
def test_single_frames_that_are_lost_or_leaked(odd):
    wave = measure_waveform(np.where(FRAMES % 67 == 0, odd, steady(220)), FPS)
    assert len(wave.cycles) > 100
    assert wave.jitter_percent < 0.15


def test_a_long_recording_has_no_step_between_blocks():
    wave = measure_waveform(steady(217, 12000), FPS)
    assert len(wave.voiced) == 1
    assert wave.cycles["f0_hz"] == pytest.approx(217, rel=0.001)


@pytest.mark.parametrize(
    ("area", "fps", "reason"),
    [
        (np.zeros(2000), FPS, "no vibration"),
        (100 + noise(), FPS, "no vibration"),
        (100 + noise().cumsum(), FPS, "no vibration"),
        (500 + 100 * np.sin(FRAMES / 40) + noise(), FPS, "no vibration"),
        (FRAMES // 30, FPS, "no vibration"),
        (steady(1300), FPS, "no vibration"),
        (np.full(2000, np.nan), FPS, "not found"),
        (steady(220, 30), FPS, "too few cycles"),
        ([], FPS, "too few cycles"),
        (steady(220), 25, "too few frames a cycle"),
        (steady(1760), 1000, "too few frames a cycle"),
    ],
)
def test_no_measure_is_made_up(area, fps, reason):
    wave = measure_waveform(area, fps)
    assert len(wave.cycles) == len(wave.voiced) == 0
    for measure in wave.measures.values():
        assert math.isnan(measure.mean)
        assert reason in measure.reason


def test_a_short_clip_gives_pitch_but_no_jitter():
    wave = measure_waveform(steady(300, 30), FPS)
    assert wave.f0_hz == pytest.approx(300, rel=0.01)
    assert wave.open_quotient == pytest.approx(0.581, abs=0.04)
    assert "too few cycles" in wave.reasons["jitter_percent"]
    assert len(wave.voiced) == 1


def test_what_can_be_had_is_still_given():
    no_rate, coarse = measure_waveform(steady(220), None), measure_waveform(steady(830), FPS)
    assert math.isnan(no_rate.f0_hz)
    assert "no capture rate" in no_rate.reasons["f0_hz"]
    assert no_rate.open_quotient == pytest.approx(0.581, abs=0.02)
    assert coarse.f0_hz == pytest.approx(830, rel=0.001)
    assert np.isnan(coarse.cycles["open_quotient"]).all()
    assert "too few frames a cycle" in coarse.reasons["open_quotient"]
    assert pickle.loads(pickle.dumps(coarse)).f0_hz == coarse.f0_hz


@given(seeds, st.integers(0, 700), st.sampled_from([None, 150, 1000, 4000, 1e7]))
def test_any_waveform_gives_numbers_or_reasons(seed, frames, fps):
    rng = np.random.default_rng(seed)
    area = steady(rng.uniform(20, 2500), frames) * rng.choice([0, 0.01, 1, -1])
    area = np.round(area + rng.choice([0, 1, 200]) * rng.normal(size=frames))
    area[rng.random(frames) < rng.choice([0, 0.1, 0.9])] = np.nan
    area[slice(*rng.integers(0, 700, 2))] = rng.choice([0, 900, np.nan])
    wave = measure_waveform(area, fps)
    assert bool(wave.voiced) == bool(len(wave.cycles))
    for measure in wave.measures.values():
        assert math.isfinite(measure.mean) == (measure.reason is None)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"area": np.zeros((9, 9))}, ValueError, "one value a frame"),
        ({"area": ["a"]}, TypeError, "numbers"),
        ({"area": [np.inf]}, ValueError, "infinity"),
        ({"fps": 0}, ValueError, "fps"),
        ({"open_level": 5}, ValueError, "open level"),
        ({"stretch": (3000, 4000)}, ValueError, "outside"),
        ({"stretch": 7}, TypeError, "stretch"),
        ({"length_px": 0}, ValueError, "length_px"),
    ],
)
def test_bad_input_is_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        measure_waveform(**{"area": steady(220), "fps": FPS} | arguments)
