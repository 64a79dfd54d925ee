"""Turns a labelled image into labelled cells."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Bools, Floats, Ints
from models.card import Recipe, Subject
from models.classes import CellClass
from pipeline.datasets import Item, digest
from pipeline.features import WORKING_UM_PER_PX, Description, describe, working_image

UNLABELLED = -1


@dataclass(frozen=True)
class Examples:
    """The nuclei of one image that are in full view."""

    item: Item
    digest: str
    features: Floats
    classes: Ints
    centres_um: Floats
    exact: bool  # each label is the cell's own, not its field's


def examples_of(item: Item, recipe: Recipe, network: bytes | None) -> Examples:
    rgb = item.read()
    found = describe(working_image(rgb, recipe, item.um_per_px), recipe, network)
    classes = np.full(len(found.features), UNLABELLED if item.kind is None else item.kind)
    if item.marks:
        marks = np.array(item.marks)
        size = np.array(found.labels.shape[::-1])
        columns, rows = np.minimum(marks[:, :2] * size / rgb.shape[1::-1], size - 1).astype(np.intp).T
        marked = found.labels[rows, columns]
        if item.kind != CellClass.NORMAL:
            classes[:] = UNLABELLED
        classes[marked[marked > 0] - 1] = marks[marked > 0, 2]
    elif item.kind != CellClass.NORMAL:
        classes[~_likely_tumour(found)] = UNLABELLED
    is_cell = recipe.subject is Subject.CELLS
    whole = ~found.measurements.cut_off | is_cell
    centres_um = found.measurements.centres_px[whole] * WORKING_UM_PER_PX[recipe.subject]
    exact = is_cell or bool(item.marks)
    return Examples(item, digest(rgb), found.features[whole], classes[whole], centres_um, exact)


def _likely_tumour(found: Description) -> Bools:
    """A cancer field holds benign cells too. Where a network can tell, they are left unlabelled."""
    if found.malignancy is None or not len(found.malignancy):
        return np.ones(len(found.features), bool)
    return np.asarray(found.malignancy >= min(0.0, float(np.quantile(found.malignancy, 0.7))))
