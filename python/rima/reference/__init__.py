"""Every kernel and method in plain NumPy, to read beside the papers and to test the core."""

# ruff: noqa: F403
from rima.reference.geometry import *
from rima.reference.glottis import *
from rima.reference.grey import *
from rima.reference.image import *
from rima.reference.median import *
from rima.reference.mixture import *
from rima.reference.regions import *
from rima.reference.temporal import *
from rima.reference.thresholds import *
