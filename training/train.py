"""Make the default method's weights from simulated scenes: one network on each of two cores."""

import argparse
import multiprocessing
import os
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

import losses
import networks
from scenes import Scenes, close_views, whole_views

WEIGHTS = Path(__file__).resolve().parents[1] / "rust/core/src/glottis/adaptive/weights"
FINDER_SHAPES = (128, 64), (96, 120), (120, 72), (72, 56)
# Each round draws this many new scenes, and learns from them and from those of the round before.
ROUND_SCENES = 3072


class Recipe(NamedTuple):
    """How one network is taught. `views` takes a count, a kind of scene and a group's number."""

    network: Callable[[], networks.Network]
    views: Callable[[int, str, int], Scenes]
    kinds: dict[str, float]
    loss: Callable[[networks.Network, Scenes], dict[str, Tensor]]
    groups: int
    rounds: int
    epochs: int


RECIPES = {
    "finder": Recipe(
        networks.finder,
        lambda count, kind, group: whole_views(count, FINDER_SHAPES[group], kind),
        {"larynx": 19 / 24, "clutter": 5 / 24},
        losses.finder_loss,
        groups=len(FINDER_SHAPES),
        rounds=30,
        epochs=20,
    ),
    "outliner": Recipe(
        networks.outliner,
        lambda count, kind, _: close_views(count, kind),
        {"larynx": 33 / 48, "elsewhere": 6 / 48, "blocked": 3 / 48, "clutter": 6 / 48},
        losses.outliner_loss,
        groups=1,
        rounds=28,
        epochs=20,
    ),
}


def drawn(recipe: Recipe, group: int, at_once: int) -> Scenes:
    """One round's scenes of one shape."""
    batches = []
    for kind, share in recipe.kinds.items():
        count = round(share * ROUND_SCENES / recipe.groups)
        batches += [
            recipe.views(min(at_once, count - done), kind, group)
            for done in range(0, count, at_once)
        ]
    return joined(*batches)


def joined(*batches: Scenes) -> Scenes:
    return Scenes(*map(torch.cat, zip(*batches, strict=True)))


def train(name: str, options: argparse.Namespace) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.set_default_device(options.device)
    torch.manual_seed(options.seed)
    recipe, started = RECIPES[name], time.monotonic()
    network = recipe.network().to(memory_format=torch.channels_last)
    matrices = [weights for weights in network.parameters() if weights.ndim > 1]
    others = [weights for weights in network.parameters() if weights.ndim == 1]
    groups = [{"params": matrices, "weight_decay": 0.03}, {"params": others, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    rounds = max(round(recipe.rounds * options.effort), 1)
    steps = ROUND_SCENES * recipe.epochs // options.batch
    at_once, earlier = 16 if options.device == "cpu" else 1024, None

    for number in range(rounds):
        fresh = [drawn(recipe, group, at_once) for group in range(recipe.groups)]
        pools = list(map(joined, earlier, fresh)) if earlier else fresh
        earlier, totals = fresh, Counter[str]()
        for step in range(steps):
            done = (number + step / steps) / rounds
            for group in optimiser.param_groups:
                group["lr"] = 8e-3 * min(1, 30 * done + 0.02, 1.4 * (1 - done))
            pool = pools[step % len(pools)]
            chosen = torch.randint(len(pool.seen), (options.batch,))
            terms = recipe.loss(network, Scenes(*(part[chosen] for part in pool)))
            optimiser.zero_grad()
            sum(terms.values()).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 3, foreach=True)
            optimiser.step()
            totals.update({term: loss.detach() for term, loss in terms.items()})
        means = ", ".join(f"{term} {total / steps:.3f}" for term, total in totals.items())
        print(
            f"{name} {number + 1}/{rounds} after {time.monotonic() - started:.0f} s: {means}",
            flush=True,
        )
    options.out.mkdir(parents=True, exist_ok=True)
    network.save(options.out / f"{name}.f32")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=list(RECIPES), help="by default both")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="by default the core's own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="a factor on the rounds")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--device", default="cpu", help="a GPU is for trying ideas")
    options = parser.parse_args()
    # Otherwise glibc hands each tensor back to the system, which doubles the time.
    os.environ["MALLOC_TRIM_THRESHOLD_"] = os.environ["MALLOC_MMAP_THRESHOLD_"] = "4000000000"
    with multiprocessing.get_context("spawn").Pool(len(options.networks)) as pool:
        pool.starmap(train, [(name, options) for name in options.networks])


if __name__ == "__main__":
    main()
