"""Running the `rima` command in tests."""

import csv
import sys
from pathlib import Path

import pytest

import rima.cli

PROGRAM = [sys.executable, "-m", "rima"]


def rima_status(*words):
    """Run the command in this process, and return its exit status."""
    with pytest.raises(SystemExit) as ended:
        rima.cli.main([str(word) for word in words])
    return int(ended.value.code or 0)


def read_table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
