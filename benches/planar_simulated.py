"""`planar` and `rayleigh` on a simulated glottis under a ramp of light."""

import numpy as np

import rima
from harness import arguments, publish

CASES = {
    "Even light": {},
    "Ramp 0.5": {"light_ramp": 0.5},
    "Ramp 0.9": {"light_ramp": 0.9},
    "Ramp 0.5, contrast 0.3": {"light_ramp": 0.5, "contrast": 0.3},
    "Ramp 0.5, noise 10": {"light_ramp": 0.5, "noise": 10},
    "Ramp 0.5, tilted 30°": {"light_ramp": 0.5, "tilt_deg": 30},
}
METHODS = ["planar", "rayleigh"]


def scores(parameters, seed):
    larynx = rima.simulate_larynx(300, seed=seed, **parameters)
    ious, errors = [], []
    for method in METHODS:
        masks = np.asarray(rima.segment_glottis(larynx.video, method=method).masks)
        both, either = (masks & larynx.masks).sum((1, 2)), (masks | larynx.masks).sum((1, 2))
        ious.append(np.where(either > 0, both / np.maximum(either, 1), 1).mean())
        errors.append(np.mean((masks.sum((1, 2)) - larynx.area) ** 2))
    return ious + errors


def main():
    write, rows = arguments(__doc__).write, []
    for name, parameters in CASES.items():
        means = np.mean([scores(parameters, seed) for seed in range(3)], axis=0)
        rows.append([name, *(f"{x:.2f}" for x in means[:2]), *(f"{x:,.0f}" for x in means[2:])])
    columns = [f"{score}, `{method}`" for score in ("IoU", "Area's MSE") for method in METHODS]
    publish("planar-simulated", ["Recording", *columns], rows, write=write)


if __name__ == "__main__":
    main()
