"""Users' files: recordings in, tables and folders of results out."""

from rima.io.opening import open_video
from rima.io.video import Video

__all__ = ["Video", "open_video"]
