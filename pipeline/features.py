"""Finds an image's nuclei and describes each, by whichever recipe a model was trained with."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.arrays import Bools, Floats, Ints
from models.card import Method, Recipe, Subject
from pipeline import networks
from pipeline.cut_outs import cell_area_px
from pipeline.enhance import enhance, smooth
from pipeline.field_rules import in_small_cell_sheet
from pipeline.images import Rgb, resized
from pipeline.measurements import Measurements, measure
from pipeline.nuclei import separate
from pipeline.surround import without_surround
from pipeline.threshold import threshold_nuclei, threshold_nucleus

ASSUMED_UM_PER_PX = 0.25  # a 40x objective on a usual camera
WORKING_UM_PER_PX = {Subject.FIELDS: 0.5, Subject.CELLS: 0.25}
_GROWTH_REACH_UM = (25.0, 45.0, 80.0)
_SCANT_CYTOPLASM = 0.375  # the share of a cut-out cell that its nucleus fills


@dataclass(frozen=True)
class Description:
    labels: Ints  # at the working scale
    measurements: Measurements
    features: Floats  # (nuclei, features): what NED reads
    may_be_small_cell: Bools  # whether it looks as both lymphocytes and small cell carcinoma do
    malignancy: Floats | None = None  # the tissue network's own log-odds for each nucleus
    view: Floats | None = None  # its opinion of focus and magnification


def scale_used(recipe: Recipe, um_per_px: float | None) -> float:
    """A model that works in pixels treats every image as if it had the assumed scale."""
    return um_per_px if recipe.scaled and um_per_px else ASSUMED_UM_PER_PX


def working_image(rgb: Rgb, recipe: Recipe, um_per_px: float | None) -> Rgb:
    working = at_working_scale(rgb, recipe, um_per_px)
    return without_surround(working) if recipe.subject is Subject.FIELDS else working


def at_working_scale(rgb: Rgb, recipe: Recipe, um_per_px: float | None) -> Rgb:
    return resized(rgb, scale_used(recipe, um_per_px) / WORKING_UM_PER_PX[recipe.subject])


def describe(working: Rgb, recipe: Recipe, network: bytes | None) -> Description:
    """Describes a working image. Without a network, the features are the paper's 14."""
    um_per_px = WORKING_UM_PER_PX[recipe.subject]
    pixel_size = um_per_px if recipe.scaled else um_per_px / ASSUMED_UM_PER_PX
    smoothed = smooth(working, um_per_px)
    network = network if recipe.method is Method.LEARNED else None
    if network and recipe.subject is Subject.FIELDS:
        maps = networks.tissue_maps(network, working)
        labels = separate(*maps.outlines)
        return _in_tissue(maps, labels, measure(smoothed, labels, pixel_size))
    threshold = threshold_nuclei if recipe.subject is Subject.FIELDS else threshold_nucleus
    labels = threshold(enhance(smoothed), um_per_px)
    measured = measure(smoothed, labels, pixel_size)
    if recipe.subject is Subject.FIELDS:
        return Description(labels, measured, measured.values, _in_sheets(labels, measured))
    return _cut_out(working, labels, measured, network)


def _cut_out(working: Rgb, labels: Ints, measured: Measurements, network: bytes | None) -> Description:
    share = np.full(len(measured), np.count_nonzero(labels) / max(1, cell_area_px(working)))
    features = measured.values
    if network:
        learned = np.tile(networks.cell_features(network, working), (len(measured), 1))
        features = np.column_stack([learned, _shape(measured), share])
    return Description(labels, measured, features, share > _SCANT_CYTOPLASM)


def _in_tissue(maps: networks.TissueMaps, labels: Ints, measured: Measurements) -> Description:
    kinds = networks.sample(maps.kinds, 4, measured.centres_px)
    growth = _growth_around(maps, measured.centres_px, malignancy=kinds[:, 0])
    features = np.hstack([growth, kinds, _shape(measured)])
    return Description(labels, measured, features, _in_sheets(labels, measured), kinds[:, 0], maps.view)


def _in_sheets(labels: Ints, measured: Measurements) -> Bools:
    return in_small_cell_sheet(labels, measured.centres_px, WORKING_UM_PER_PX[Subject.FIELDS])


def _shape(measured: Measurements) -> Floats:
    """Colour is left out on purpose: it tells laboratories apart better than it tells cancer."""
    sizes = np.log([measured["perimeter"], measured["area"]])
    return np.column_stack([*sizes, measured["roundness"], measured["rectangleness"]])


def _growth_around(maps: networks.TissueMaps, centres_px: Floats, malignancy: Floats) -> Floats:
    """The growth pattern near each nucleus, at three reaches, read mostly where tumour is."""
    weight = np.full(maps.growth.shape[1:], 0.02, np.float32)
    columns, rows = (centres_px // 32).astype(np.intp).T
    np.add.at(weight, (rows, columns), 1 / (1 + np.exp(-malignancy.clip(-30, 30))))
    both = np.dstack([maps.growth[0] * weight, weight])
    sigmas = np.array(_GROWTH_REACH_UM) / (32 * WORKING_UM_PER_PX[Subject.FIELDS])
    blurred = np.stack([cv2.GaussianBlur(both, (0, 0), sigma) for sigma in sigmas]).astype(np.float32)
    return networks.sample(blurred[..., 0] / blurred[..., 1], 32, centres_px)
