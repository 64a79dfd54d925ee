"""Trains and calibrates a NED model from labelled images."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints
from models.card import Card, Method, Recipe, Subject
from models.classes import CellClass, Outcome
from models.clearing import cancers_needed, clearing_threshold
from models.errors import TrainingError
from models.model_file import Model
from models.ned import Ned
from pipeline import field_rules
from pipeline.datasets import Item
from pipeline.examples import UNLABELLED, Examples
from pipeline.quality import is_cut_out_cell

_HELD_OUT_EVERY = 4
_MIN_CELLS_PER_CLASS = 5
_MIN_CLUSTER = 3


@dataclass(frozen=True)
class Plan:
    name: str
    recipe: Recipe
    stain: str
    network: bytes | None
    miss_rate: float = 0.01
    seed: int = 0
    version: int = 1
    synthetic: bool = False
    sources: tuple[str, ...] = ()


def subject_of(items: Sequence[Item]) -> Subject:
    """Whether the images are cut-out cells or whole fields, judged from a spread of them."""
    looks = [is_cut_out_cell(item.read()) for item in items[:: 1 + len(items) // 30]]
    return Subject.CELLS if np.mean(looks) > 0.5 else Subject.FIELDS


def training_items(items: Sequence[Item], seed: int) -> list[Item]:
    """The items outside the test split, checked, each marked `train` or `calibration`."""
    items = [item for item in items if item.split != "test"]
    if unknown := next((item for item in items if item.label and item.kind is None), None):
        known = ", ".join(kind.key for kind in CellClass)
        raise TrainingError(f"“{unknown.label}” is not a class. The classes are {known}.")
    if len({item.um_per_px is None for item in items}) > 1:
        bare = next(item for item in items if item.um_per_px is None)
        raise TrainingError(f"Some images have a scale, but {bare.path.name} has none. Give --um-per-px.")
    held_out = {item.group for item in items if item.split == "calibration"} or _some_groups(items, seed)
    return [replace(item, split="calibration" if item.group in held_out else "train") for item in items]


def _some_groups(items: Sequence[Item], seed: int) -> set[str]:
    """Every fourth group of each class, so that a small class keeps most of its examples."""
    groups = defaultdict(list)
    for group, kind in sorted({item.group: item.kind for item in items}.items()):
        groups[kind].append(group)
    rng = np.random.default_rng(seed)
    return {str(group) for names in groups.values() for group in rng.permutation(names)[1::_HELD_OUT_EVERY]}


def train(images: Sequence[Examples], plan: Plan) -> Model:
    held_out = [image for image in images if image.item.split == "calibration"]
    x, y = _labelled([image for image in images if image.item.split == "train"])
    classes = _checked_classes(y)
    held_x, _ = _labelled(held_out)
    projected = plan.recipe.method is Method.LEARNED
    ned = Ned.fit(x, y, held_x if len(held_x) else x, projected=projected, seed=plan.seed)
    clear_below, cancers_short = _calibrate_clearing(ned, held_out, plan.miss_rate)
    card = Card(
        name=plan.name,
        version=plan.version,
        recipe=plan.recipe,
        stain=plan.stain,
        classes=classes,
        miss_rate=plan.miss_rate,
        cancers_short=cancers_short,
        cancer_cluster=_calibrate_cluster(ned, held_out) if plan.recipe.subject is Subject.FIELDS else 1,
        synthetic=plan.synthetic,
        sources=plan.sources,
    )
    seen = frozenset(image.digest for image in images)
    return Model(card, replace(ned, clear_below=clear_below), plan.network, seen)


def _labelled(images: Sequence[Examples]) -> tuple[Floats, Ints]:
    if not images:
        return np.empty((0, 0)), np.empty(0, np.int64)
    x, y = np.vstack([image.features for image in images]), np.hstack([image.classes for image in images])
    return x[y != UNLABELLED], y[y != UNLABELLED]


def _checked_classes(y: Ints) -> dict[CellClass, int]:
    classes = {CellClass(kind): count for kind, count in sorted(Counter(y.tolist()).items())}
    if CellClass.NORMAL not in classes or len(classes) < 2:
        raise TrainingError("Training needs nuclei of the normal class and of at least one cancer class.")
    for kind, count in classes.items():
        if count < _MIN_CELLS_PER_CLASS:
            raise TrainingError(
                f"The class {kind.key} has {count} cells to learn from, and needs {_MIN_CELLS_PER_CLASS}."
            )
    return classes


def _calibrate_clearing(ned: Ned, held_out: Sequence[Examples], miss_rate: float) -> tuple[float, int]:
    """The clearing threshold, and how many cancer cells short of having one the model is.

    Cells with labels of their own and cells labelled through their field are calibrated apart,
    so that many easy ones of one sort cannot outvote the other. The stricter threshold holds.
    """
    sorts = (_labelled([image for image in held_out if image.exact == exact]) for exact in (True, False))
    cancers = [x[y != CellClass.NORMAL] for x, y in sorts]
    needed = cancers_needed(miss_rate)
    thresholds = [clearing_threshold(ned.suspicion(x), miss_rate) for x in cancers if len(x) >= needed]
    return min(thresholds, default=-np.inf), max(0, needed - max(map(len, cancers)))


def _calibrate_cluster(ned: Ned, held_out: Sequence[Examples]) -> int:
    """The cluster size that best tells held-out cancer fields from the rest; of equals, the middle."""
    sizes = np.arange(_MIN_CLUSTER, field_rules.CLUSTER_SIZE + 1)
    errors = np.zeros(len(sizes))
    for image in held_out:
        cancer = ned.judge(image.features).outcomes == Outcome.CANCER
        called = field_rules.cancer_cluster(image.centres_um, cancer) >= sizes
        errors += called != (image.classes > CellClass.NORMAL).any()
    return int(np.median(sizes[errors == errors.min()]))
