"""The core's loops, on arrays."""

# ruff: noqa: F403
from rima.kernels.grey import *
from rima.kernels.median import *
from rima.kernels.mixture import *
from rima.kernels.regions import *
from rima.kernels.temporal import *
from rima.kernels.thresholds import *
