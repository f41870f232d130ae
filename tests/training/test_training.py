"""Training shows the networks what the core shows them. It needs PyTorch, and trains nothing."""

import importlib
from pathlib import Path

import numpy as np
import pytest

import rima
from rima.reference.adaptive import networks as reference
from rima.reference.adaptive.pose import Pose
from rima.reference.adaptive.shared import k

torch = pytest.importorskip("torch", reason="needs PyTorch, which only training does")


@pytest.fixture
def training(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    torch.manual_seed(0)
    return importlib.import_module("train")


@pytest.fixture
def shown(monkeypatch):
    """The pictures that the reference gives to a network."""
    pictures = []

    def run_network(floats, picture):
        pictures.append(np.moveaxis(picture, 2, 0))
        return rima.reference.run_network(floats, picture)

    monkeypatch.setattr(reference, "run_network", run_network)
    return pictures


@pytest.mark.parametrize("name", ["finder", "outliner"])
def test_a_saved_network_gives_what_it_did_in_training(training, tmp_path, name):
    recipe = training.RECIPES[name]
    network = recipe.network()
    scenes = training.joined(*(recipe.views(2, kind, 0) for kind in recipe.kinds))
    assert all(loss.isfinite() for loss in recipe.loss(network, scenes).values())
    network.eval().save(tmp_path / "floats")
    picture = torch.randn(1, 3, 58, 44)
    found = rima.reference.run_network(
        np.fromfile(tmp_path / "floats", "<f4"), picture[0].permute(1, 2, 0).numpy()
    )
    np.testing.assert_allclose(
        found, network(picture)[0].permute(1, 2, 0).detach().numpy(), atol=1e-4
    )


def test_the_finders_inputs_are_the_references(training, shown):
    video = rima.simulate_larynx(4, (90, 70), f0_hz=900).video
    reference.propose(video[0], video, (0, 0, 90, 70), 0)
    inputs = importlib.import_module("inputs").finder_inputs(
        torch.tensor(video)[None].float(), torch.tensor(0.0)
    )
    np.testing.assert_allclose(inputs[0].numpy(), shown[0], atol=1e-3)


def test_the_outliners_inputs_are_the_references(training, shown):
    video, pose = rima.simulate_larynx(4, f0_hz=900).video, Pose(np.array([128, 128]), 0.1, 100, 60)
    reference.predict(video[1], pose, reference.gather(pose, video[0], video[1:]))
    patches = torch.tensor(np.array([pose.patch(frame) for frame in video]))[None]
    inputs = importlib.import_module("inputs").outliner_inputs(
        patches[:, 1:2], patches, *torch.tensor([0.0, 1]).double()
    )
    np.testing.assert_allclose(inputs[0].numpy(), shown[0], atol=1e-3)
    assert pytest.approx(importlib.import_module("inputs").PATCH_LENGTHS) == k.PATCH_LENGTHS
