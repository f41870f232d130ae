"""Synthetic recordings of the vocal folds, with their true masks."""

from rima.simulate.larynx import SimulatedLarynx, simulate_larynx
from rima.simulate.parameters import LarynxParameters

__all__ = ["LarynxParameters", "SimulatedLarynx", "simulate_larynx"]
