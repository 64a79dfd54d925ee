"""Patterns that only show across a field: clusters, sheets, and areas without nuclei."""

import cv2
import numpy as np

from models.arrays import Bools, Floats, Ints
from models.classes import CellClass
from pipeline.survey import Survey, area_um2
from pipeline.threshold import disc
from pipeline.unjudged import far_from_nuclei

CLUSTER_SIZE = 30  # a cluster is counted among this many nearest nuclei
_CLUSTER_REACH_UM, FRAGMENT_UM2 = 65.0, 15.0
_EXACT_TREE: dict[str, bool | int | float | str] = {"algorithm": 4}  # FLANN_INDEX_KDTREE_SINGLE
_AGREEMENT = 0.6
_SMALL_UM2, _SHEET_COVER = 100.0, 0.38
_SHEET_REACH_UM, _SHEET_UM_PER_PX = 10.0, 1.5
_MOST_BARREN_SHARE, _LEAST_NUCLEAR_SHARE = 0.3, 0.012


def cancer_cluster(centres_um: Floats, areas: Floats, cancer: Bools, own: Bools | bool = True) -> int:
    """The most cancer cells found among the 30 nuclei around any one of them that is the field's `own`.

    Scattered false alarms add up over a large field; a cluster means the same at any size.
    Fragments do not count, since crushed tissue breaks into many.
    """
    cancer = cancer & (areas >= FRAGMENT_UM2)
    if not (cancer & own).any():
        return 0
    points = centres_um.astype(np.float32)
    tree = cv2.flann.Index(points, _EXACT_TREE)  # SciPy's would add a quarter to the start-up time
    near, squares = tree.knnSearch(points[cancer & own], min(CLUSTER_SIZE, len(points)))
    return int((cancer[np.asarray(near, np.intp)] & (squares < _CLUSTER_REACH_UM**2)).sum(axis=1).max())


def agreed_type(tally: Ints) -> CellClass | None:
    """From the count of cancer cells in each class: the type of at least three in five, if there is one."""
    named = tally[: CellClass.CANCER]
    return CellClass(int(named.argmax())) if named.max() >= _AGREEMENT * tally.sum() > 0 else None


def in_small_cell_sheet(labels: Ints, centres_px: Floats, um_per_px: float) -> Bools:
    """Small nuclei in or beside a patch that is crowded with them: lymphocytes, or small cell carcinoma."""
    small = np.bincount(labels.ravel()) * um_per_px**2 < _SMALL_UM2
    small[0], step = False, round(_SHEET_UM_PER_PX / um_per_px)
    covered = small.take(labels[::step, ::step]).astype(np.float32)
    crowded = cv2.GaussianBlur(covered, (0, 0), _SHEET_REACH_UM / _SHEET_UM_PER_PX) > _SHEET_COVER
    near = cv2.dilate(crowded.view(np.uint8), disc(_SHEET_REACH_UM / _SHEET_UM_PER_PX))
    columns, rows = (centres_px // step).astype(np.intp).T
    return np.asarray(small[1:] & (near[rows, columns] > 0))


def is_lifeless(survey: Survey, labels: Ints, um_per_px: float) -> bool:
    """Necrosis has wide areas with no nuclei, or only their dust."""
    nuclear_um2 = int(np.count_nonzero(labels)) * um_per_px**2
    tissue_um2 = area_um2(survey.textured)
    barren_um2 = area_um2(far_from_nuclei(survey, labels) & survey.textured)
    return nuclear_um2 < _LEAST_NUCLEAR_SHARE * tissue_um2 or barren_um2 > _MOST_BARREN_SHARE * tissue_um2
