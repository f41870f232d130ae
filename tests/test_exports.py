"""The package's names, which load on first use."""

import importlib
import subprocess
import sys

import pytest

import rima

AREAS = ["glottis", "image", "io", "simulate", "voice"]


def test_every_area_is_exported_whole():
    for area in map(importlib.import_module, (f"rima.{name}" for name in AREAS)):
        assert all(getattr(rima, name) is getattr(area, name) for name in area.__all__)
    assert all(hasattr(rima, name) for name in dir(rima))
    assert not hasattr(rima, "segment")


@pytest.mark.parametrize("area", [*AREAS, "kernels", "reference", "report", "study"])
def test_any_area_can_be_the_first_to_load(area):
    subprocess.run([sys.executable, "-c", f"import rima.{area}"], check=True)
