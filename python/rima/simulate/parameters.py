"""What can be set in a simulated recording."""

import math
import numbers
from dataclasses import dataclass, fields

_RANGES = {
    "fps": (1, 1e6),
    "f0_hz": (1, 5000),
    "jitter_percent": (0, 20),
    "shimmer_percent": (0, 30),
    "open_quotient": (0.05, 1),
    "speed_quotient": (0.1, 10),
    "amplitude_asymmetry": (-1, 1),
    "phase_asymmetry": (-0.5, 0.5),
    "gap": (0, 1),
    "length": (0.05, 1),
    "width": (0, 0.6),
    "tilt_deg": (-360, 360),
    "drift_px": (0, 1000),
    "light_ramp": (-1, 1),
    "fading": (0, 1),
    "brightness": (0, 2),
    "contrast": (0, 1),
    "highlights": (0, 1000),
    "blur_px": (0, 20),
    "noise": (0, 255),
    "bits": (8, 16),
}


@dataclass(frozen=True, kw_only=True)
class LarynxParameters:
    """The voice, the view and the camera. Left and right are the patient's.

    Attributes:
        fps: Frames per second.
        f0_hz: The pitch.
        jitter_percent: The mean difference between neighbouring periods.
        shimmer_percent: The mean difference between neighbouring amplitudes.
        open_quotient: The share of a cycle in which a fold is away from the midline.
        speed_quotient: The opening time over the closing time.
        amplitude_asymmetry: (left - right) / (left + right). At 1 the right fold lies still.
        phase_asymmetry: The share of a cycle by which the left fold lags.
        gap: The area of a lasting posterior gap over the peak area. At 1 nothing moves.
        length: The glottis's length over the frame's shorter side.
        width: Its greatest width over its length.
        tilt_deg: The anticlockwise turn from upright, where the posterior end is at the top.
        drift_px: How far the larynx moves between the first frame and the last.
        light_ramp: The light is 1 - ramp at the top of the frame and 1 + ramp at the bottom.
        fading: The share of the light that is lost by the last frame.
        brightness: The folds' level over the camera's full scale.
        contrast: The share of the folds' light that the opening lacks.
        highlights: The number of specular spots.
        blur_px: The deviation of the optics' Gaussian blur.
        noise: The deviation of the sensor's noise, in 255ths of full scale.
        bits: The camera's depth. Above 8 the frames are uint16.
    """

    fps: float = 4000.0
    f0_hz: float = 190.0
    jitter_percent: float = 0.0
    shimmer_percent: float = 0.0
    open_quotient: float = 0.6
    speed_quotient: float = 1.2
    amplitude_asymmetry: float = 0.0
    phase_asymmetry: float = 0.0
    gap: float = 0.0
    length: float = 0.4
    width: float = 0.16
    tilt_deg: float = 0.0
    drift_px: float = 0.0
    light_ramp: float = 0.0
    fading: float = 0.0
    brightness: float = 0.62
    contrast: float = 0.85
    highlights: int = 10
    blur_px: float = 0.8
    noise: float = 2.0
    bits: int = 8

    def __post_init__(self) -> None:
        for field in fields(self):
            value, (low, high) = getattr(self, field.name), _RANGES[field.name]
            whole = field.type is int
            if not isinstance(value, numbers.Integral if whole else numbers.Real):
                kind = "a whole number" if whole else "a number"
                raise TypeError(f"{field.name} must be {kind}, got {value!r}")
            if not low <= float(value) <= high:
                raise ValueError(f"{field.name} must be from {low:g} to {high:g}, got {value}")

    @property
    def axis(self) -> tuple[float, float]:
        """The unit step (row, column) from posterior to anterior."""
        return math.cos(math.radians(self.tilt_deg)), math.sin(math.radians(self.tilt_deg))
