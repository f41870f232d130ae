"""How well the confidence foretells the IoU, and the weights that fit the recordings in sight."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import marked
from harness import arguments, publish
from rima.reference import adaptive

# The stacks' own frames would count twice.
LEFT_OUT = "Their frames, each alone"


def fitted(cases):
    """The weights for `constants.rs`: a logistic curve for open frames, and one for closed ones."""
    groups = {}
    for case in cases:
        for frame, (mask, cues) in enumerate(adaptive.decisions([(case.video, case.video)], None)):
            if cues and frame in case.marks:
                either = (mask | case.marks[frame]).sum()
                iou = (mask & case.marks[frame]).sum() / either if either else 1
                groups.setdefault(tuple(cues), []).append([*cues.values(), iou])
    for names, rows in groups.items():
        cues, iou = np.array(rows)[:, :-1], np.array(rows)[:, -1]
        # Each frame counts as right with the weight of its IoU, and as wrong with the rest.
        curve = LogisticRegression(C=10, fit_intercept=False).fit(
            np.r_[cues, cues], np.repeat([1, 0], len(iou)), np.r_[iou, 1 - iou]
        )
        yield from zip(names, curve.coef_[0], strict=True)


def main():
    options = arguments(__doc__)
    sets = marked.marked_sets(options.data)
    cases = [case for name in sets if name != LEFT_OUT for case in sets[name]]
    aside, iou, confidence = marked.outcomes(cases)
    rows = []
    for name, chosen in (("In sight", aside == 0), ("Kept aside", aside == 1)):
        own, told = iou[chosen], confidence[chosen]
        figures = roc_auc_score(own >= 0.5, told), abs(told - own).mean(), told.mean(), own.mean()
        rows.append((name, f"{len(own):,}", *(f"{figure:.3f}" for figure in figures)))
    header = [
        "Recordings",
        "Frames",
        "AUC",
        "Mean distance from the IoU",
        "Mean confidence",
        "Mean IoU",
    ]
    publish("confidence", header, rows, write=options.write)
    for name, weight in fitted(case for case in cases if not case.is_aside):
        print(f"{name}: f32 = {weight:.2f};")


if __name__ == "__main__":
    main()
