"""The default method, block by block."""

from collections.abc import Iterable, Iterator

import numpy as np

from rima.reference.adaptive import classify
from rima.reference.adaptive import constants as k
from rima.reference.adaptive.cells import Grid
from rima.reference.adaptive.filters import Array
from rima.reference.adaptive.patch import Box, Levels, Size
from rima.reference.adaptive.survey import Model, final_patch, model_of


def _join(old: Model | None, new: Model | None) -> tuple[Model | None, Levels | None]:
    """The model for a block, and the levels to ease in from if they are not its own."""
    if old is None:
        return new, None
    if new is not None and np.minimum(old.weights, new.weights).any():
        pairs = zip(old.size, new.size, strict=True)
        size = Size(*(was if abs(now - was) <= k.STEADY_SIZE * was else now for was, now in pairs))
        least_contrast = (
            k.KEPT_CONTRAST * old.levels.contrast / old.levels.tissue * new.levels.tissue
        )
        floor = min(new.levels.floor, new.levels.tissue - least_contrast)
        return new._replace(size=size, levels=Levels(floor, new.levels.tissue)), old.levels
    doubted = old._replace(strength=max(old.strength / k.DOUBT, 1.0))
    return new if new is not None and new.strength >= doubted.strength else doubted, None


def segment(
    blocks: Iterable[tuple[Array, Array]],
    roi: Box | None,
    edge_level: float = 0.5,
    sensitivity: float = 1.0,
) -> Iterator[tuple[Array, bool, float]]:
    """Each frame's mask, whether the glottis was found, and the confidence."""
    model = None
    for surveyed, served in blocks:
        shape = served.shape[1:]
        not_found = np.zeros(shape, bool), False, 0.0
        model, earlier = _join(model, model_of(surveyed, roi))
        laid = model and final_patch(*model[1:4], roi or (0, 0, shape[0], shape[1]), shape)
        if model is None or laid is None or not laid.fits:
            yield from [not_found] * len(served)
            continue
        for age, frame in enumerate(served):
            mismatch, exposure, shift = model.scene.compare(frame)
            patch = laid.moved(shift)
            cells = Grid(*shape).index(patch.rows - shift[0], patch.columns - shift[1])
            excess = exposure / min(max(exposure, 1 / k.EXPOSURE_SLACK), k.EXPOSURE_SLACK)
            left = max(k.EASING_FRAMES - age, 0) / k.EASING_FRAMES
            pairs = zip(model.levels, earlier or model.levels, strict=True)
            levels = Levels(*((own + left * (was - own)) * excess for own, was in pairs))
            seen = classify.reflectance(patch, frame, levels)
            found = classify.glottis(patch, seen, model.weights[cells], edge_level, sensitivity)
            if found is None or mismatch > (k.OPEN_MISMATCH if found[0].any() else 1):
                yield not_found
                continue
            inside, clarity = found
            mask = np.zeros(shape, bool)
            mask[patch.rows[inside], patch.columns[inside]] = True
            decision = max(clarity, 1) / (1 + clarity)
            yield mask, True, model.strength / (1 + model.strength) * decision / (1 + mismatch)
