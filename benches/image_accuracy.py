"""Still images: agreement with people, tuning, the effect of noise, and compression."""

import tempfile
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from skimage import filters
from sklearn.cluster import KMeans

import rima
from harness import arguments, publish
from rima import kernels


def grey(path):
    picture = rima.read_image(path)
    return picture if picture.ndim == 2 else kernels.to_grey(picture)


def load(data):
    photographs = [
        (
            grey(path.with_suffix(".jpg")),
            [person["Segmentation"][0, 0] for person in loadmat(path)["groundTruth"][0]],
        )
        for path in sorted((data / "bsds").glob("*.mat"))
    ]
    nuclei = [
        (grey(path.with_name(path.name.replace("_mask", ""))), grey(path) > 0)
        for path in sorted((data / "nuclei").glob("*_mask.png"))
    ]
    return photographs, nuclei


def ours(method, /, **settings):
    chosen = rima.ImageSettings(**settings)
    return lambda image, classes: rima.segment_image(image, method, classes, settings=chosen).labels


def scikit_otsu(image, classes):
    return image > filters.threshold_otsu(image)


def scikit_multiotsu(image, classes):
    return kernels.classify(image, filters.threshold_multiotsu(image, classes or 3))


def k_means(image, classes):
    levels, counts = np.unique(image, return_counts=True)
    fitted = KMeans(classes or 3, n_init=3, random_state=0).fit(
        levels[:, None], sample_weight=counts
    )
    centres = np.sort(fitted.cluster_centers_.ravel())
    return kernels.classify(image, (centres[1:] + centres[:-1]) / 2)


def on_photographs(segment, photographs):
    """The mean PRI, covering and number of classes."""
    rows = []
    for image, people in photographs:
        scores = rima.score_image(labels := segment(image, None), people)
        rows.append((scores["pri"], scores["covering"], labels.max() + 1))
    return np.mean(rows, axis=0)


def on_nuclei(segment, nuclei):
    """The mean Dice of the bright class, or of the dark one where the nuclei are dark."""
    scores = []
    for image, mask in nuclei:
        found = (segment(image, 2) > 0) == (image[mask].mean() > image[~mask].mean())
        scores.append(2 * (found & mask).sum() / (found.sum() + mask.sum()))
    return np.mean(scores)


def accuracy(photographs, nuclei):
    methods = {
        "`gunmm`": ours("gunmm"),
        "`plateau`": ours("plateau"),
        "`plateau`, strict": ours("plateau", strict=True),
        "`mixture`": ours("mixture"),
        "Otsu (scikit-image)": scikit_otsu,
        "Multi-Otsu (scikit-image)": scikit_multiotsu,
        "Multi-Otsu after `gunmm`'s smoothing": lambda image, classes: ours(
            "otsu", smoothing="median_twice"
        )(image, classes or 3),
        "k-means (scikit-learn)": k_means,
    }
    for name, segment in methods.items():
        pri, covering, classes = on_photographs(segment, photographs)
        yield (
            name,
            f"{classes:.1f}",
            f"{pri:.3f}",
            f"{covering:.3f}",
            f"{on_nuclei(segment, nuclei):.3f}",
        )


def tuning(photographs, nuclei):
    """Tuned on every other image, and scored on the rest."""
    for method in "gunmm", "plateau":
        cells = []
        for examples, score in (photographs, on_photographs), (nuclei, on_nuclei):
            tuned = rima.tune_image(*zip(*examples[::2], strict=True), method)
            before, after = (
                np.atleast_1d(score(ours(method, **settings), examples[1::2]))[:2]
                for settings in ({}, tuned.as_dict())
            )
            cells += [f"{a:.3f} to {b:.3f}" for a, b in zip(before, after, strict=True)]
        yield f"`{method}`", *cells


def noise(photographs):
    """How often the classes stay as many, and the share of pixels that keep their label."""
    for decibels in 30, 20, 10:
        rng, cells = np.random.default_rng(0), []
        for method in "plateau", "gunmm":
            same = []
            for image, _ in photographs:
                reach = np.sqrt(3) * image.std() / 10 ** (decibels / 20)
                noisy = (image + rng.uniform(-reach, reach, image.shape)).round().clip(0, 255)
                a, b = (rima.segment_image(x.astype(np.uint8), method) for x in (image, noisy))
                same.append((a.classes == b.classes, np.mean(a.labels == b.labels)))
            cells += [f"{share:.0%}" for share in np.mean(same, axis=0)]
        yield f"{decibels} dB", *cells


def compression(photographs):
    with tempfile.TemporaryDirectory() as folder:
        for name, method, classes in (
            ("`gunmm`", "gunmm", None),
            ("`plateau`", "plateau", None),
            ("`otsu`, 16 classes", "otsu", 16),
        ):
            reports = [
                rima.compress_image(
                    image, Path(folder, "a.png"), rima.segment_image(image, method, classes)
                )
                for image, _ in photographs
            ]
            _, bit_ratio, ratio, psnr, _ = np.median(reports, axis=0)
            yield name, f"{bit_ratio:.1f}", f"{ratio:.1f}", f"{psnr:.1f} dB"


def main():
    options = arguments(__doc__)
    photographs, nuclei = load(options.data)
    scores = ["PRI", "Covering", "Dice"]
    kept = [
        f"`{method}`: {what}"
        for method in ("plateau", "gunmm")
        for what in ("same number of classes", "same label")
    ]
    for name, header, rows in [
        ("image-accuracy", ["Method", "Classes", *scores], accuracy(photographs, nuclei)),
        ("image-noise", ["SNR", *kept], noise(photographs)),
        (
            "image-compression",
            ["Method", "`bit_ratio`", "`ratio`", "PSNR"],
            compression(photographs),
        ),
        ("image-tuning", ["Method", *scores], tuning(photographs, nuclei)),
    ]:
        publish(name, header, rows, write=options.write)


if __name__ == "__main__":
    main()
