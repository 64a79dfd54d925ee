"""Trains a NED model, from labelled images or a table, anew or on top of another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from models.arrays import Ints
from models.card import Card, Method, Recipe, Subject
from models.cells import Cells, Use
from models.classes import CellClass
from models.clearing import cancers_needed
from models.errors import TrainingError
from models.mep.reader import Reader, evolve_readers
from models.model_file import Model
from models.ned import Ned
from models.progress import Progress, quietly
from pipeline import splits
from pipeline.analysis import HE
from pipeline.datasets import Item, digest
from pipeline.examples import UNLABELLED, Examples, measure_all
from pipeline.measurements import WHOLE_IMAGE
from pipeline.networks import require_fit
from pipeline.recipes import inherited_recipe, network_for, recipe_for
from pipeline.rows import Rows, classes_of, row_digest
from pipeline.thresholds import clearing_limit, cluster_size

_MIN_CELLS_PER_CLASS, _FEW_CELLS = 5, 30
_REMEMBERED = 1500  # cells of each class and use
_MOST_REPEATS = 20
_MOST_RAW_FEATURES = 32  # FANNC reads more than these through a discriminant


@dataclass(frozen=True)
class Plan:
    """What is left out is found from the data, or taken from the base."""

    name: str
    version: int = 1
    base: Model | None = None
    subject: Subject | None = None
    method: Method = Method.LEARNED
    network: bytes | None = None
    stain: str | None = None
    miss_rate: float = 0.01
    seed: int = 0
    synthetic: bool = False
    sources: tuple[str, ...] = ()


class Trained(NamedTuple):
    model: Model
    remarks: list[str]


def train_on_images(items: Sequence[Item], plan: Plan, progress: Progress = quietly) -> Trained:
    tests = [item for item in items if item.split == "test"]
    items = [item for item in items if item.split != "test"]
    if not items:
        raise TrainingError("Every image is in the test split, so there is nothing to learn from.")
    classes_of([item.label for item in items if item.label])
    recipe = inherited_recipe(plan.base, items) if plan.base else recipe_for(items, plan.subject, plan.method)
    network = plan.base.network if plan.base else plan.network or network_for(recipe)
    if plan.network:
        require_fit(plan.network, recipe.subject)
    images = measure_all(items, recipe, network, progress)
    every = [*items, *tests]
    assigned, remarks = splits.assign(
        [item.group for item in every],
        [item.split for item in every],
        [image.digest for image in images]
        + [digest(item.read()) for item in progress(tests, "Looking for copies")],
        np.array([item.worst_kind for item in every]),
        plan.seed,
        cancers_needed(plan.miss_rate) * (recipe.subject is Subject.CELLS),
    )
    kept = [(image, split != "train") for image, split in zip(images, assigned, strict=False) if split]
    if not kept:
        raise TrainingError(" ".join(["Nothing is left to learn from.", *remarks]))
    if empty := sum(not len(image.classes) for image, _ in kept):
        what = "no single cut-out cell" if recipe.subject is Subject.CELLS else "no whole nucleus"
        remarks.append(f"Left out of training, as they show {what}: {empty:,}.")
    cells = Cells.joined([_cells_of(image, held_out) for image, held_out in kept])
    model = _fit(cells[cells.classes != UNLABELLED], recipe, plan, progress)
    if recipe.subject is Subject.FIELDS:
        cluster = cluster_size(model.ned, [image for image, held_out in kept if held_out], plan.base)
        model = replace(model, card=model.card.model_copy(update={"cancer_cluster": cluster}))
    measured = replace(cells, features=np.vstack([image.measurements for image, _ in kept]))
    seen = frozenset(image.digest for image, _ in kept) | (plan.base.seen if plan.base else frozenset())
    model = replace(model, network=network, seen=seen, readers=_readers(measured, plan.seed))
    return Trained(model, splits.remarks_on(items) + remarks)


def train_on_rows(rows: Rows, plan: Plan, progress: Progress = quietly) -> Trained:
    if plan.base or plan.network:
        raise TrainingError("A model can be built on another, or on a network, only from images.")
    classes = classes_of(rows.labels)
    digests = list(map(row_digest, rows.x))
    # Coarse measurements repeat by chance, so equal rows of different classes are no error.
    keys = [f"{key} {kind}" for key, kind in zip(digests, classes.tolist(), strict=True)]
    assigned, remarks = splits.assign(
        rows.groups, rows.splits, keys, classes, plan.seed, cancers_needed(plan.miss_rate)
    )
    uses = np.where(np.equal(assigned, "train"), Use.TRAINING, Use.HELD_OUT)
    kept = np.not_equal(assigned, "")
    method = Method.LEARNED if len(rows.columns) > _MOST_RAW_FEATURES else Method.PAPER
    recipe = Recipe(subject=Subject.TABLE, method=method, scaled=False)
    model = _fit(Cells(rows.x, classes, uses)[kept], recipe, plan, progress)
    card = model.card.model_copy(update={"columns": rows.columns})
    remarks += [
        f"The class {kind.key} is tiny: {n} training rows."
        for kind, n in card.classes.items()
        if n < _FEW_CELLS
    ]
    return Trained(
        replace(model, card=card, memory=None, seen=frozenset(np.array(digests)[kept].tolist())), remarks
    )


def _cells_of(image: Examples, held_out: bool) -> Cells:
    return Cells(
        image.features, image.classes, np.where(image.exact, Use.HELD_OUT, Use.HELD_OUT_BY_FIELD) * held_out
    )


def _fit(own: Cells, recipe: Recipe, plan: Plan, progress: Progress) -> Model:
    base = plan.base
    remembered = base.memory if base and base.memory is not None else own[:0]
    learned, recalled = (cells[cells.uses == Use.TRAINING] for cells in (own, remembered))
    classes = _checked_classes(np.append(learned.classes, recalled.classes))
    lessons = Cells.joined([recalled, _repeated(learned, recalled)])
    held_out = Cells.joined([cells[cells.uses != Use.TRAINING] for cells in (own, remembered)])
    ned = Ned.fit(
        lessons.features,
        lessons.classes,
        (held_out if len(held_out) else lessons).features,
        projected=recipe.method is Method.LEARNED,
        seed=plan.seed,
        progress=progress,
    )
    clear_below, cancers_short = clearing_limit(ned, own, remembered, plan.miss_rate)
    usual_stain = HE if recipe.subject is Subject.FIELDS else "unstated"
    card = Card(
        name=plan.name,
        version=plan.version,
        recipe=recipe,
        stain=plan.stain or (base.card.stain if base else usual_stain),
        classes=classes,
        miss_rate=plan.miss_rate,
        cancers_short=cancers_short,
        cancer_cluster=1,
        synthetic=plan.synthetic or bool(base and base.card.synthetic),
        sources=tuple(dict.fromkeys((base.card.sources if base else ()) + plan.sources)),
        base=(base.card.base or base.card.title) if base else "",
    )
    # A taught model keeps only its base's cells, so each teaching starts afresh from the same ones.
    memory = remembered if base else own.thinned(_REMEMBERED, plan.seed)
    return Model(card, replace(ned, clear_below=clear_below), None, memory=memory)


def _repeated(learned: Cells, recalled: Cells) -> Cells:
    """A few new cells of a class are repeated, so that they are not lost among the remembered ones."""
    usual = len(recalled) / max(1, len(np.unique(recalled.classes)))
    repeats = (usual / np.bincount(learned.classes)[learned.classes]).clip(1, _MOST_REPEATS)
    return learned[np.repeat(np.arange(len(learned)), repeats.astype(np.intp))]


def _checked_classes(y: Ints) -> dict[CellClass, int]:
    classes = {CellClass(kind): count for kind, count in sorted(Counter(y.tolist()).items())}
    if CellClass.NORMAL not in classes or len(classes) < 2:
        raise TrainingError("Training needs nuclei of the normal class and of at least one cancer class.")
    for kind, count in classes.items():
        if count < _MIN_CELLS_PER_CLASS:
            raise TrainingError(
                f"The class {kind.key} is too tiny: it has {count} cells to learn from, "
                f"and needs {_MIN_CELLS_PER_CLASS}."
            )
    return classes


def _readers(measured: Cells, seed: int) -> tuple[Reader, ...]:
    cells = measured[measured.classes != UNLABELLED]
    if not len(cells):
        return ()
    cells = cells.thinned(_REMEMBERED, seed)
    own = cells.features[:, : -len(WHOLE_IMAGE)]  # the image's colour is the laboratory's, not the cell's
    return evolve_readers(own, cells.classes != CellClass.NORMAL, cells.uses != Use.TRAINING, seed)
