"""Find the glottis in high-speed video, measure the voice, and segment still images."""

# ruff: noqa: F403
from rima import kernels as kernels
from rima import reference as reference
from rima._core import __version__ as __version__
from rima.glottis import *
from rima.image import *
from rima.io import *
from rima.simulate import *
from rima.voice import *
