"""Trains the H&E network in five stages: python -m training.tissue

A finished stage is kept under build/training, and is not run again.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import cache

import cv2
import torch
from torch import nn

from training.export import ShippedTissue, export
from training.sources import WORK
from training.tissue_data import Batches, Sample, lung_samples, outlined_samples
from training.tissue_fit import fit
from training.tissue_labels import label_nuclei
from training.tissue_network import TissueNetwork
from training.tissue_view import ViewHead, fit_view

NETWORK = WORK / "tissue.onnx"


@cache
def pool(name: str) -> list[Sample]:
    if name.startswith("nuclei-"):
        return outlined_samples(name)
    return lung_samples("normal") if name == "normal" else lung_samples("adenocarcinoma", "squamous")


def batches(shares: dict[str, int], seed: int, *, lone_cells: bool = False) -> Batches:
    return Batches([(pool(name), count) for name, count in shares.items()], seed, lone_cells)


def learn_outlines(network: TissueNetwork) -> None:
    """Outlines and nucleus kinds from the sets with masks; growth from the tumour fields."""
    fit(network, batches({"nuclei-nuinsseg": 4, "nuclei-tnbc": 1, "nuclei-consep": 6, "tumour": 3}, 0), 2500)


def learn_lung(network: TissueNetwork) -> None:
    """The lung fields join in, with the kinds that the first stage gave their nuclei."""
    shares = {"nuclei-nuinsseg": 3, "nuclei-tnbc": 1, "nuclei-consep": 4, "tumour": 5, "normal": 3}
    fit(network, batches(shares, 1), 11000)


def trust_lung_outlines() -> None:
    """The first stage's outlines of the lung fields now count too, for less than people's do."""
    for name, trust in {"normal": 0.5, "tumour": 0.15}.items():
        for field in pool(name):
            field.outlined = trust


def learn_lung_outlines(network: TissueNetwork) -> None:
    """Left to itself on lung, the outline head finds nuclei in empty air spaces."""
    shares = {"nuclei-nuinsseg": 3, "nuclei-tnbc": 1, "nuclei-consep": 4, "tumour": 6, "normal": 2}
    fit(network, batches(shares, 2), 5000, rate=1.5e-3)


def learn_lone_cells(network: TissueNetwork) -> None:
    """Left to itself, the network clears a single cancer cell for the normal lung around it.

    Learned in full, this makes it doubt half of all normal fields, so the weights move only part of the way.
    """
    before = deepcopy(network.state_dict())
    shares = {"nuclei-nuinsseg": 2, "nuclei-tnbc": 1, "nuclei-consep": 4, "tumour": 6, "normal": 4}
    fit(network, batches(shares, 3, lone_cells=True), 2600, rate=1e-3)
    for name, weights in network.state_dict().items():
        if weights.is_floating_point():
            weights.copy_(before[name].lerp(weights, 0.3))


def learn_view(network: TissueNetwork, head: ViewHead) -> None:
    names = ("nuclei-nuinsseg", "nuclei-tnbc", "nuclei-consep", "tumour", "normal")
    head.load_state_dict(fit_view(network, [pool(name) for name in names], steps=700).state_dict())


def stage(name: str, module: nn.Module, learn: Callable[[], None]) -> None:
    result = WORK / f"tissue-{name}.pt"
    if not result.exists():
        torch.manual_seed(0)
        learn()
        torch.save(module.state_dict(), result)
    module.load_state_dict(torch.load(result))


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(0)
    torch.set_num_threads(1)  # the order of sums, and so the result, depends on it
    torch.manual_seed(0)
    network, view = TissueNetwork(), ViewHead()
    stage("outlines", network, lambda: learn_outlines(network))
    for field in pool("tumour") + pool("normal"):
        label_nuclei(network.eval(), field)
    stage("lung", network, lambda: learn_lung(network))
    trust_lung_outlines()
    stage("lung-outlines", network, lambda: learn_lung_outlines(network))
    stage("lone-cells", network, lambda: learn_lone_cells(network))
    stage("view", view, lambda: learn_view(network, view))
    export(ShippedTissue(network, view), ShippedTissue.OUTPUTS, 256, NETWORK)


if __name__ == "__main__":
    main()
