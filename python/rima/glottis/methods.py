"""The methods by name, and their settings."""

import os

from rima._atomic import StrPath
from rima._core.glottis import FEWEST_FRAMES
from rima._settings import Settings
from rima.glottis.adaptive import AdaptiveSettings
from rima.glottis.paper import PlanarSettings

SETTINGS: dict[str, type[Settings]] = {
    "adaptive": AdaptiveSettings,
    "planar": PlanarSettings,
    "rayleigh": PlanarSettings,
}


def fewest_frames(method: str) -> int:
    """The method's shortest recording. The paper's methods need to see change."""
    return 1 if method == "adaptive" else FEWEST_FRAMES


def settings_for(method: str, settings: Settings | StrPath | None) -> Settings:
    """The method's settings: as given, read from a file, or its defaults."""
    if not isinstance(method, str) or method not in SETTINGS:
        raise ValueError(f"method must be one of {', '.join(SETTINGS)}, got {method!r}")
    kind = SETTINGS[method]
    if settings is None:
        return kind()
    if isinstance(settings, str | os.PathLike):
        return kind.load(settings)
    if not isinstance(settings, kind):
        raise TypeError(
            f"the method {method!r} takes {kind.__name__} or the path of saved settings, "
            f"got {type(settings).__name__}"
        )
    return settings
