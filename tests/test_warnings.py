"""A deprecation that rima causes fails a test. One between other libraries does not."""

import subprocess
import sys

import pytest


def warning_from(module, category):
    text = "it is deprecated" if category == "UserWarning" else "it will go"
    return (
        f"import warnings; own = type('Own', ({category},), {{}});"
        f"warnings.warn_explicit({text!r}, own, 'a.py', 1, {module!r})"
    )


@pytest.mark.parametrize(
    "category", ["DeprecationWarning", "PendingDeprecationWarning", "FutureWarning", "UserWarning"]
)
def test_a_deprecation_is_an_error_here_and_in_a_subprocess(category):
    with pytest.raises(Warning):
        exec(warning_from("rima.io.packets", category))
    for module, status in [("rima.io.packets", 1), ("rimage", 0)]:
        words = [sys.executable, "-c", warning_from(module, category)]
        assert subprocess.run(words, capture_output=True).returncode == status
