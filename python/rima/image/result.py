"""What segmenting a still image gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rima.image.levels import Array, Scale
from rima.image.settings import ImageSettings

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Gaussian(NamedTuple):
    """A component of the mixture. `weight` is its share of the pixels."""

    weight: float
    mean: float
    deviation: float

    def density(self, values: Array) -> Array:
        """Its share of the pixels for each unit of value."""
        bell = np.exp(-(((values - self.mean) / self.deviation) ** 2) / 2)
        return np.asarray(self.weight / (self.deviation * np.sqrt(2 * np.pi)) * bell)


class Uniform(NamedTuple):
    """A component of the mixture that is constant from `low` to `high`."""

    weight: float
    low: float
    high: float

    def density(self, values: Array) -> Array:
        """Its share of the pixels for each unit of value."""
        return ((values >= self.low) & (values <= self.high)) * self.weight / (self.high - self.low)


class Channel:
    """What a method read from one channel's histogram, in the image's own units.

    Attributes:
        thresholds: rising. `t` parts `x <= t` from `x > t`, in the smoothed image.
        histogram: the counts of the smoothed image.
        error: the mixture's squared error as a share of the histogram's energy; else NaN.
    """

    def __init__(
        self,
        histogram: Array,
        scale: Scale,
        thresholds: list[int],
        plateaus: list[list[int]],
        components: list[tuple[bool, float, float, float]],
        error: float,
    ) -> None:
        self.histogram, self.thresholds, self.error = histogram, scale.threshold(thresholds), error
        self._scale, self._plateaus, self._components = scale, plateaus, components

    @property
    def bin_edges(self) -> Array:
        """One more than the histogram's bins."""
        return np.asarray(self._scale.centre(np.arange(len(self.histogram) + 1) - 0.5))

    @property
    def plateaus(self) -> Array:
        """(n, 2): the middles of the first and last bin of each plateau."""
        return np.asarray(self._scale.centre(np.array(self._plateaus, float).reshape(-1, 2)))

    @property
    def components(self) -> list[Gaussian | Uniform]:
        """The mixture's terms, the darkest first. Other methods have none."""
        centre, bin_width = self._scale.centre, self._scale.width * self._scale.step
        terms = [
            Uniform(weight, centre(a - 0.5), centre(b + 0.5))
            if is_uniform
            else Gaussian(weight, centre(a), b * bin_width)
            for is_uniform, weight, a, b in self._components
        ]
        return sorted(terms, key=lambda term: term[1])

    def as_dict(self) -> dict[str, Any]:
        """All but the histogram, in plain types."""
        return {
            "thresholds": self.thresholds.tolist(),
            "plateaus": self.plateaus.tolist(),
            "components": [
                {"kind": type(term).__name__.lower(), **term._asdict()} for term in self.components
            ],
            "error": self.error,
        }


class ImageSegmentation:
    """An image's classes.

    Attributes:
        labels: (rows, columns). Label 0 is the darkest. uint8, unless there are over 256 classes.
        thresholds: rising; `t` parts `x <= t` from `x > t`. With `channel_axis`, a list of them.
        channels: what was read from the histogram of each channel; of the one grey one by default.
        combinations: (classes, channels), each label's class in each channel.
        method: the method's name.
        settings: the settings used.
    """

    def __init__(
        self,
        labels: Array,
        channels: list[Channel],
        combinations: Array | None,
        method: str,
        settings: ImageSettings,
    ) -> None:
        self.labels, self.channels, self.method, self.settings = labels, channels, method, settings
        self._combinations = combinations
        each = [channel.thresholds for channel in channels]
        self.thresholds: Any = each[0] if combinations is None else each

    @property
    def combinations(self) -> Array:
        if self._combinations is None:
            return np.arange(len(self.thresholds) + 1)[:, np.newaxis]
        return self._combinations

    @property
    def classes(self) -> int:
        """The number of labels."""
        return len(self.combinations)

    @property
    def plateaus(self) -> Array:
        """The plateaus of a grey image: see `Channel`."""
        return self._grey.plateaus

    @property
    def components(self) -> list[Gaussian | Uniform]:
        """The mixture of a grey image: see `Channel`."""
        return self._grey.components

    @property
    def error(self) -> float:
        """That mixture's relative squared error, the left side of the paper's eq. 3."""
        return self._grey.error

    @property
    def _grey(self) -> Channel:
        if len(self.channels) > 1:
            raise AttributeError("each channel has its own: look in .channels")
        return self.channels[0]

    def plot(self, axes: Axes, channel: int = 0) -> None:
        """Draw a channel's histogram with its plateaus, components and cuts."""
        from rima.image.figure import plot_histogram

        plot_histogram(axes, self.channels[channel])

    def __repr__(self) -> str:
        return (
            f"ImageSegmentation(method={self.method!r}, shape={self.labels.shape}, "
            f"classes={self.classes}, thresholds={self.thresholds})"
        )
