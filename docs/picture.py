"""Draws the README's picture from a simulated larynx."""

from pathlib import Path

import rima
from rima.report import write_waveform_picture

larynx = rima.simulate_larynx(
    160, tilt_deg=-8, gap=0.05, amplitude_asymmetry=0.15, jitter_percent=1
)
vibration = rima.measure_vibration(rima.segment_glottis(larynx.video, larynx.fps))
write_waveform_picture(Path(__file__).with_name("simulated.png"), vibration, larynx.video)
