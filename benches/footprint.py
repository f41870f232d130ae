"""Wheel sizes, the firmware's flash and RAM, and a stream's RAM by frame size.

It runs `tests/cross/run`, which takes some minutes and installs what it lacks.
"""

import re
import subprocess
from pathlib import Path

from harness import arguments, publish

CHECKOUT = Path(__file__).parents[1]


def output(*command):
    return subprocess.run(
        command, cwd=CHECKOUT, check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def kib(size):
    return f"{int(size) / 1024:,.0f}"


def main():
    write = arguments(__doc__).write
    sizes = re.search(r"flash (\d+), RAM (\d+), heap (\d+), stack (\d+)", output("tests/cross/run"))
    header = ["Flash, KiB", "RAM, KiB", "Of that, heap", "Stack"]
    publish("firmware", header, [map(kib, sizes.groups())], write=write)

    wheels = sorted(CHECKOUT.glob("target/cross/*/*.whl"))
    rows = [(wheel.parent.name, kib(wheel.stat().st_size)) for wheel in wheels]
    publish("wheels", ["Linux wheel", "KiB"], rows, write=write)

    lines = output("cargo", "bench", "-q", "-p", "rima-core", "--bench", "memory").splitlines()
    rows = [(*row[:3], *(f"{int(size):,}" for size in row[3:])) for row in map(str.split, lines)]
    header = ["Frame", "`block_frames`", "`overlap`", "adaptive, KiB", "planar"]
    header += ["adaptive, 16 bits", "planar"]
    publish("stream-memory", header, rows, write=write)


if __name__ == "__main__":
    main()
