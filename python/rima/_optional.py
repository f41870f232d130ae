"""Libraries that a small install may lack."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

_PACKAGES = {"PIL": "pillow"}


@contextmanager
def needed_for(feature: str) -> Iterator[None]:
    """Wrap a late import, so that its failure names what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        if not module or find_spec(module):
            raise  # It is installed, but a part of it is missing.
        package = _PACKAGES.get(module, module)
        raise ModuleNotFoundError(
            f"{feature} needs the package {package}: pip install {package}", name=module
        ) from None
