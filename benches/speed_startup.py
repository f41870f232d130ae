"""How long `import rima` and `rima --help` take."""

import compileall
import subprocess
import sys
from pathlib import Path

import rima
from harness import arguments, publish, race

TIME_IMPORTS = """
import sys, time
start = time.perf_counter()
import numpy
middle = time.perf_counter()
import rima
imported = time.perf_counter()
rima.segment_glottis
print(middle - start, imported - middle, time.perf_counter() - imported)
assert not {"av", "PIL", "tifffile", "matplotlib", "jinja2", "rich", "typer"} & set(sys.modules)
"""


def python(*words):
    return subprocess.check_output([sys.executable, *words], text=True)


def main():
    options = arguments(__doc__)
    compileall.compile_dir(Path(rima.__file__).parent, quiet=1)  # As pip does on installing.
    imports = [map(float, python("-c", TIME_IMPORTS).split()) for _ in range(7)]
    numpy, added, first_use = map(min, zip(*imports, strict=True))
    assert "glottis" in python("-m", "rima", "--help")
    bare, help = race(lambda: python("-c", ""), lambda: python("-m", "rima", "--help"), rounds=7)
    times = {
        "Python starting and ending": bare,
        "`import numpy`": numpy,
        "`import rima` after that": added,
        "Loading `rima.segment_glottis` on its first use": first_use,
        "`rima --help`, the whole process": help,
    }
    rows = [(name, f"{seconds * 1000:.0f} ms") for name, seconds in times.items()]
    publish("startup", ["Step", "Time"], rows, write=options.write, timed=True)


if __name__ == "__main__":
    main()
