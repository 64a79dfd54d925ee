"""The quality gate: reasons why an image cannot be judged."""

from dataclasses import dataclass
from enum import Enum
from typing import Self

import cv2
import numpy as np

from models.arrays import Bools, Floats
from pipeline.images import Rgb, resized
from pipeline.nuclei import components
from pipeline.threshold import disc

SCALE_RANGE = (0.05, 0.8)  # µm per pixel: from an oil lens to about 20x on a small sensor
_SURVEY_UM_PER_PX = 1.5
_BLACK = 45


class Problem(Enum):
    BLANK = "Blank: no tissue is in view."
    UNDEREXPOSED = "Underexposed: the image is too dark. Raise the lamp or the exposure."
    OVEREXPOSED = "Overexposed: the tissue is washed out. Lower the lamp or the exposure."
    BLURRED = "Blurred: the tissue is out of focus."
    NOT_HE = "Not H&E: the colours are not those of haematoxylin and eosin."
    MAGNIFICATION = "Magnification out of range: use a 20x or 40x objective, and check the scale."
    NO_VIABLE_NUCLEI = "No viable nuclei: the tissue may be necrotic, or hold no cells."
    NOT_ONE_CELL = "Not a single cell: this model reads one cut-out cell on white, not whole fields."


def without_black_corners(rgb: Rgb) -> Rgb:
    """Paints the dark surround of a round camera adapter as bare glass."""
    corners = ([0, 0, -1, -1], [0, -1, 0, -1])
    if np.count_nonzero(rgb[corners].max(axis=1) < _BLACK) < 2:
        return rgb
    parts = components(_brightness(rgb) < _BLACK)
    black = np.isin(parts, parts[corners]) & (parts > 0)
    # The adapter's rim is out of focus, so its shadow reaches past the black.
    surround = cv2.dilate(black.view(np.uint8), disc(0.012 * min(black.shape))) > 0
    if surround.mean() > 0.6:
        return rgb
    return np.where(surround[..., None], _lamp(rgb[~surround][::7]).astype(np.uint8), rgb)


@dataclass(frozen=True)
class Survey:
    """A coarse look at a field: where its tissue lies, and in what light."""

    rgb: Rgb
    lamp: Floats
    density: Floats  # optical density of each channel
    tissue: Bools
    um_per_px: float = _SURVEY_UM_PER_PX

    @classmethod
    def of(cls, rgb: Rgb, um_per_px: float) -> Self:
        small = resized(rgb, um_per_px / _SURVEY_UM_PER_PX)
        lamp = _lamp(small[::2, ::2].reshape(-1, 3))
        density = np.log((lamp.astype(np.float32) + 1) / (small + np.float32(1)))
        green = density[..., 1]
        # Shading darkens glass too, but leaves it without detail.
        detail = cv2.blur(np.abs(green - cv2.blur(green, (9, 9))), (9, 9))
        return cls(small, lamp, density, (density.sum(axis=2) > 0.25) & (detail > 0.012))

    @property
    def tissue_um2(self) -> float:
        return np.count_nonzero(self.tissue) * self.um_per_px**2

    def problem(self, *, expects_he: bool) -> Problem | None:
        """What is wrong with the light or the stain, if anything."""
        if self.lamp.max() < 100:
            return Problem.UNDEREXPOSED
        if np.median(_brightness(self.rgb)) < _BLACK:
            return Problem.NOT_HE  # bright things on black: fluorescence, or dark field
        if self.tissue_um2 >= 100 and self._is_washed_out():
            return Problem.OVEREXPOSED
        if self.tissue_um2 < 400 or self.tissue.mean() < 0.005:
            return Problem.BLANK
        return Problem.NOT_HE if expects_he and self.he_share() < 0.35 else None

    def he_share(self) -> float:
        """The share of the tissue that holds back green light most, as both stains do."""
        red, green, blue = self.density[self.tissue].T
        return float(np.mean((green > 1.12 * blue) & (green > 0.75 * red)))

    def _is_washed_out(self) -> bool:
        """White glass alone is no fault, and nor is one clipped channel under a tinted lamp."""
        red, _, blue = (self.rgb[self.tissue] >= 248).T
        return bool(np.mean(red & blue) > 0.45 or (self.lamp.min() >= 254 and np.mean(red | blue) > 0.5))


def is_blurred(rgb: Rgb, um_per_px: float) -> bool:
    """For models without a network: whether fine detail is weak beside coarse detail."""
    green = rgb[..., 1].astype(np.float32)
    a, b, c, d = (cv2.GaussianBlur(green, (0, 0), sigma_um / um_per_px) for sigma_um in (0.5, 1, 2, 4))
    return bool(np.std(a - b) < 0.22 * np.std(c - d))


def view_chances(view: Floats, survey: Survey) -> Floats:
    """The network's opinion (4, rows, columns) over the tissue: fine, blurred, too small, too large."""
    weight = cv2.resize(survey.tissue.astype(np.float32), view.shape[:0:-1], interpolation=cv2.INTER_AREA)
    return np.asarray((view * weight).sum(axis=(1, 2)) / weight.sum())


def view_problem(view: Floats, survey: Survey) -> Problem | None:
    fine, blurred, too_small, too_large = view_chances(view, survey)
    if fine > 0.3:
        return None
    return Problem.BLURRED if blurred > too_small + too_large else Problem.MAGNIFICATION


def is_cut_out_cell(rgb: Rgb) -> bool:
    """Whether the image is small and shows one object, with mostly white around it."""
    if max(rgb.shape[:2]) > 700:
        return False
    rim = np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]]).astype(np.int16)
    glass = np.percentile(rim, 80, axis=0)
    if glass.min() < 150 or np.mean(np.abs(rim - glass).max(axis=1) < 8) < 0.6:
        return False
    parts = components(np.abs(rgb - glass).max(axis=2) > 25)
    areas = np.bincount(parts[parts > 0], minlength=1)
    return bool(areas.max() >= 0.8 * areas.sum())


def cell_area_px(rgb: Rgb) -> int:
    return int(np.count_nonzero(np.abs(rgb - _lamp(rgb.reshape(-1, 3))).max(axis=2) > 20))


def _lamp(pixels: Rgb) -> Floats:
    return np.asarray(np.percentile(pixels, 99.7, axis=0))


def _brightness(rgb: Rgb) -> Rgb:
    return np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2])


def is_in_range(um_per_px: float) -> bool:
    return SCALE_RANGE[0] <= um_per_px <= SCALE_RANGE[1]
