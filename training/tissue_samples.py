"""The H&E images that the network learns from, each with whatever is known of it."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.segmentation import find_boundaries

from training.augment import Look, Rgb
from training.sources import POINT_SETS, Row, marks, nucleus_rows, rows

WORKING_UM_PER_PX = 0.5
_FINEST_UM_PER_PX = 0.38
_MARK_RADIUS_UM = 2.0
NUCLEUS, DEPTH, KIND_WEIGHT, TRUST = range(4)  # the channels of `Sample.maps`


class Kind(IntEnum):
    UNKNOWN = 0
    MALIGNANT = 1
    EPITHELIAL = 2
    INFLAMMATORY = 3
    SPINDLE = 4
    BENIGN = 5  # any kind but malignant
    NORMAL_LUNG = 6  # the same, in a field of normal lung


class Growth(IntEnum):
    UNKNOWN = 0
    GLANDULAR = 1
    SQUAMOUS = 2
    OTHER = 3


_KINDS = {
    "malignant": Kind.MALIGNANT,
    "tumour_or_epithelial": Kind.MALIGNANT,
    "normal_epithelium": Kind.EPITHELIAL,
    "epithelial": Kind.UNKNOWN,
    **dict.fromkeys(("inflammatory", "lymphocyte", "neutrophil"), Kind.INFLAMMATORY),
    **dict.fromkeys(("fibroblast", "muscle", "endothelial", "stromal"), Kind.SPINDLE),
    **dict.fromkeys(("benign", "other", "macrophage"), Kind.BENIGN),
}
# By a field's label or organ, or by its set. Head and neck cancers are taken as squamous.
_GROWTH = {
    **dict.fromkeys(("adenocarcinoma", "endometrium", "prostate", "stomach", "breast"), Growth.GLANDULAR),
    "nuclei-consep": Growth.GLANDULAR,
    **dict.fromkeys(("squamous", "head-and-neck"), Growth.SQUAMOUS),
    **dict.fromkeys(("kidney", "bladder"), Growth.OTHER),
}
# NuInsSeg has no nucleus kinds. Its muscle, connective and lymphoid tissues are taken as benign.
_BENIGN_ORGANS = ("muscle", "heart", "subscapula", "umbilical", "peritoneum", "femur", "spleen", "thymus")
# Nuclear size tells of cancer, so little zoom is added where kinds are learned. LC25000's scale is rough.
_ZOOMS = {"nuclei-nuinsseg": (0.75, 1.4), "nuclei-tnbc": (0.75, 1.4), "lung-he-fields": (0.7, 1.15)}
_USUAL_ZOOMS = (0.85, 1.18)


@dataclass
class Sample:
    row: Row
    rgb: Rgb
    um_per_px: float
    look: Look
    maps: Rgb  # (H, W, 4): nucleus, depth inside it, weight of the kind, trust in the outline
    kinds: Rgb  # (H, W) of Kind
    general: NDArray[np.float16] | None = None  # (features, rows, columns) from the teacher, over all of it

    @property
    def growth(self) -> Growth:
        return growth_of(self.row)

    @property
    def zooms(self) -> tuple[float, float]:
        return _ZOOMS.get(self.row["set"], _USUAL_ZOOMS)

    @property
    def size(self) -> tuple[int, int]:
        return self.rgb.shape[1], self.rgb.shape[0]

    def working(self) -> Rgb:
        return rescaled(self.rgb, self.um_per_px / WORKING_UM_PER_PX)

    def points(self) -> list[tuple[tuple[int, int], Kind]]:
        """The nuclei that people marked with a point, in pixels of `rgb`."""
        zoom = float(self.row["um_per_px"]) / self.um_per_px
        found = marks(self.row) if self.row["set"] in POINT_SETS else []
        return [((round(x * zoom), round(y * zoom)), _KINDS[kind]) for x, y, kind in found]


def growth_of(row: Row) -> Growth:
    return _GROWTH.get(row.get("label") or row.get("organ") or row["set"], Growth.UNKNOWN)


def rescaled(image: NDArray[np.uint8], factor: float) -> Rgb:
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, None, fx=factor, fy=factor, interpolation=method), np.uint8)


def label_maps(labels: NDArray[np.int32], kinds: Rgb, size: tuple[int, int]) -> tuple[Rgb, Rgb]:
    """Training targets, `size` wide and high, from a nucleus mask and each nucleus's kind."""
    core = (labels > 0) & ~find_boundaries(labels, mode="inner")
    depth = cv2.distanceTransform(core.astype(np.uint8), cv2.DIST_L2, 5) + 0.5
    deepest = np.asarray(ndimage.maximum(depth, labels, np.arange(labels.max() + 1))).clip(0.5)
    depth = depth / deepest[labels] * (labels > 0)
    # Small and large nuclei should count about alike.
    areas = np.bincount(labels.ravel()).clip(1) * size[0] * size[1] / labels.size
    weight = depth * (100 / areas).clip(0.15, 1)[labels]
    maps = (np.dstack([labels > 0, depth, weight, np.ones_like(depth)]) * 255).astype(np.uint8)
    return (
        np.asarray(cv2.resize(maps, size, interpolation=cv2.INTER_AREA), np.uint8),
        np.asarray(cv2.resize(kinds[labels], size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8),
    )


def load_samples(name: str) -> list[Sample]:
    """The training split of a set, with the outlines and kinds that people gave."""
    samples = [_unlabelled(row) for row in rows(name, "train")]
    for sample in samples:
        if "mask" in sample.row:
            _add_outlines(sample)
        _add_points(sample)
    return samples


def _unlabelled(row: Row) -> Sample:
    um_per_px = max(float(row["um_per_px"]), _FINEST_UM_PER_PX)
    rgb = rescaled(np.asarray(Image.open(row["file"]).convert("RGB")), float(row["um_per_px"]) / um_per_px)
    shape = rgb.shape[:2]
    return Sample(
        row, rgb, um_per_px, Look.of(rgb), np.zeros((*shape, 4), np.uint8), np.zeros(shape, np.uint8)
    )


def _add_outlines(sample: Sample) -> None:
    row = sample.row
    labels = np.asarray(Image.open(row["mask"]), np.int32)
    kinds = np.zeros(labels.max() + 1, np.uint8)
    if any(organ in row["group"] for organ in _BENIGN_ORGANS):
        kinds[1:] = Kind.BENIGN
    for nucleus in nucleus_rows(row) if row["set"] == "nuclei-consep" else []:
        kinds[int(nucleus["nucleus"])] = _KINDS[nucleus["kind"]]
    sample.maps, sample.kinds = label_maps(labels, kinds, sample.size)


def _add_points(sample: Sample) -> None:
    radius = round(_MARK_RADIUS_UM / sample.um_per_px)
    for point, kind in sample.points():
        cv2.circle(sample.kinds, point, radius, int(kind), -1)
    if sample.row["set"] in POINT_SETS:
        sample.maps[..., KIND_WEIGHT] = 200 * (sample.kinds > 0)
