import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rima._core import simd

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    # The SIMD level is the same for every example, so one fixture may serve them all.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Python imports sitecustomize from there, in every process that a test starts.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).with_name("startup")), os.environ.get("PYTHONPATH")])
)


@pytest.fixture(params=simd.available())
def simd_level(request):
    """Run the test once at each SIMD level of this processor."""
    before = simd.current()
    simd.select(request.param)
    yield request.param
    simd.select(before)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and pictures."""
    folder = Path(os.environ.get("RIMA_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs real data: set RIMA_DATA to its folder")
    return folder
