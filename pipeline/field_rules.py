"""Patterns that only show across a field: clusters, sheets, and areas without nuclei."""

import cv2
import numpy as np

from models.arrays import Bools, Floats, Ints
from models.classes import CellClass
from pipeline.images import Rgb
from pipeline.quality import Survey
from pipeline.threshold import disc

CLUSTER_SIZE = 30  # a cluster is counted among this many nearest nuclei
_CLUSTER_REACH_UM, FRAGMENT_UM2 = 65.0, 15.0
_EXACT_TREE: dict[str, bool | int | float | str] = {"algorithm": 4}  # FLANN_INDEX_KDTREE_SINGLE
_AGREEMENT = 0.6
_SMALL_UM2, _SHEET_COVER = 100.0, 0.38
_SHEET_REACH_UM, _SHEET_UM_PER_PX = 10.0, 1.5
_MISSED_RADIUS_UM, _MISSED_UM2 = 3.0, 80.0
_BARREN_REACH_UM, _BARREN_UM2 = 30.0, 4000.0
_MOST_BARREN_SHARE, _LEAST_NUCLEAR_SHARE = 0.35, 0.012


def cancer_cluster(centres_um: Floats, areas: Floats, cancer: Bools) -> int:
    """The most cancer cells found among the 30 nuclei around any one of them.

    Scattered false alarms add up over a large field; a cluster means the same at any size.
    Fragments do not count, since crushed tissue breaks into many.
    """
    cancer = cancer & (areas >= FRAGMENT_UM2)
    if not cancer.any():
        return 0
    points = centres_um.astype(np.float32)
    tree = cv2.flann.Index(points, _EXACT_TREE)  # SciPy's would add a quarter to the start-up time
    near, squares = tree.knnSearch(points[cancer], min(CLUSTER_SIZE, len(points)))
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


def has_missed_nuclei(rgb: Rgb, labels: Ints, um_per_px: float) -> bool:
    """Whether a sizeable area as dark as the nuclei was left without an outline."""
    red, outlined = rgb[..., 0], labels > 0
    dark = (red <= np.percentile(red[outlined], 60)) & (cv2.dilate(outlined.view(np.uint8), disc(2)) == 0)
    solid = cv2.morphologyEx(dark.view(np.uint8), cv2.MORPH_OPEN, disc(_MISSED_RADIUS_UM / um_per_px))
    areas = cv2.connectedComponentsWithStats(solid)[2][1:, cv2.CC_STAT_AREA]
    return bool(areas.max(initial=0) * um_per_px**2 >= _MISSED_UM2)


def barren_um2(survey: Survey, centres_um: Floats) -> float:
    """The area of tissue that lies far from every nucleus, as necrosis does."""
    empty = np.ones(survey.tissue.shape, np.uint8)
    columns, rows = (
        np.minimum(centres_um / survey.um_per_px, np.array(empty.shape[::-1]) - 1).astype(np.intp).T
    )
    empty[rows, columns] = 0
    far = cv2.distanceTransform(empty, cv2.DIST_L2, 3) * survey.um_per_px > _BARREN_REACH_UM
    return np.count_nonzero(far & survey.tissue) * survey.um_per_px**2


def is_lifeless(survey: Survey, labels: Ints, centres_um: Floats, um_per_px: float) -> bool:
    """Necrosis has wide areas with no nuclei, or only their dust."""
    nuclear_um2 = int(np.count_nonzero(labels)) * um_per_px**2
    tissue_um2 = survey.tissue_um2
    return (
        nuclear_um2 < _LEAST_NUCLEAR_SHARE * tissue_um2
        or barren_um2(survey, centres_um) > _MOST_BARREN_SHARE * tissue_um2
    )


def has_barren_area(survey: Survey, centres_um: Floats) -> bool:
    return barren_um2(survey, centres_um) >= _BARREN_UM2
