import subprocess
import sys
from pathlib import Path

HIDDEN = ["PIL", "av", "distributed", "jinja2", "matplotlib", "rich", "scipy", "tifffile", "typer"]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_arrays_need_only_numpy_and_the_rest_names_its_package():
    script = str(Path(__file__).with_name("numpy_alone.py"))
    run = python(
        f"import runpy, sys; sys.modules.update(dict.fromkeys({HIDDEN}));"
        f"runpy.run_path({script!r}, run_name='__main__')"
    )
    assert "rima works" in run.stdout, run.stderr


def test_importing_rima_loads_no_other_library():
    run = python(f"import sys, rima; print(sorted(set({HIDDEN}) & set(sys.modules)))")
    assert run.stdout == "[]\n", run.stderr
