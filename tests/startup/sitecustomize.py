"""Gives every Python that a test starts the warning filters of pytest's own process."""

import builtins
import tomllib
import warnings
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
# PYTHONWARNINGS would not do, since it cannot name a package with all of its modules.
for line in project["tool"]["pytest"]["ini_options"]["filterwarnings"]:
    action, message, category, module = line.split(":")
    warnings.filterwarnings(action, message, getattr(builtins, category), module)
