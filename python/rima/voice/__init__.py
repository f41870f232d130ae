"""The voice's measures, from an area waveform or from masks."""

from rima.voice.kymogram import Kymogram
from rima.voice.measures import Measure
from rima.voice.vibration import Vibration, measure_vibration
from rima.voice.waveform import Waveform, measure_waveform

__all__ = ["Kymogram", "Measure", "Vibration", "Waveform", "measure_vibration", "measure_waveform"]
