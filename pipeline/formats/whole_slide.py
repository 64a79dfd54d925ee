"""A whole slide, through OpenSlide. Only the part asked for is ever in memory."""

from pathlib import Path

import cv2
import numpy as np
import openslide
import tifffile
from PIL import Image, ImageCms

from pipeline.formats import tiff
from pipeline.formats.common import MAX_MEGAPIXELS, ImageError, Rgb, believable

MAX_GIGAPIXELS = 100
_PIECE_PX = 2048
_DAMAGED = "The slide ends early or is damaged: it may still be copying."


def is_slide(path: Path) -> bool:
    """A tiled TIFF that is neither a pyramid nor too large is an ordinary picture."""
    try:
        vendor = openslide.OpenSlide.detect_format(path)
        if vendor != "generic-tiff":
            return bool(vendor)
        with tifffile.TiffFile(path) as file:
            page = file.pages.first
            return file.series[0].is_pyramidal or page.imagewidth * page.imagelength > MAX_MEGAPIXELS * 1e6
    except (OSError, ValueError, LookupError):
        return False


class WholeSlide:
    """Sliced like an array of RGB, a step giving a smaller picture. Any thread may read it."""

    def __init__(self, path: Path) -> None:
        try:
            self._slide = slide = openslide.OpenSlide(path)
        except openslide.OpenSlideError as error:
            raise ImageError(_DAMAGED) from error
        self.shape = *slide.dimensions[::-1], 3
        if self.shape[0] * self.shape[1] > MAX_GIGAPIXELS * 1e9:
            raise ImageError(f"The slide is larger than the limit of {MAX_GIGAPIXELS} gigapixels.")
        if slide.properties["openslide.vendor"] == "generic-tiff":  # OpenSlide would take any dpi as a scale
            with tifffile.TiffFile(path) as file:
                self.um_per_px = tiff.scale(file)
        else:
            across, down = (float(slide.properties.get(f"openslide.mpp-{axis}", 0)) for axis in "xy")
            self.um_per_px = believable(across, down, stated=True)
        self.patient_id = str(slide.properties.get("dicom.PatientID", ""))
        profile = slide.color_profile
        self._to_srgb = profile and ImageCms.buildTransform(
            profile, ImageCms.createProfile("sRGB"), "RGB", "RGB"
        )

    def __getitem__(self, where: tuple[slice, slice]) -> Rgb:
        rows, columns = (range(*part.indices(size)) for part, size in zip(where, self.shape, strict=False))
        level = self._slide.get_best_level_for_downsample(rows.step * 1.01)
        side = max(1, int(_PIECE_PX * self._slide.level_downsamples[level] / rows.step))
        across = [columns[x : x + side] for x in range(0, len(columns), side)]
        down = [rows[y : y + side] for y in range(0, len(rows), side)]
        return np.vstack([np.hstack([self._piece(band, part, level) for part in across]) for band in down])

    def _piece(self, rows: range, columns: range, level: int) -> Rgb:
        size = (len(columns), len(rows))
        zoom = rows.step / self._slide.level_downsamples[level]
        wanted = max(1, round(size[0] * zoom)), max(1, round(size[1] * zoom))
        try:
            region = self._slide.read_region((columns.start, rows.start), level, wanted)
        except openslide.OpenSlideError as error:
            raise ImageError(_DAMAGED) from error
        glass = Image.new("RGB", region.size, "white")
        glass.paste(region, mask=region)
        if self._to_srgb:
            ImageCms.applyTransform(glass, self._to_srgb, inPlace=True)
        return np.asarray(cv2.resize(np.asarray(glass), size, interpolation=cv2.INTER_AREA), np.uint8)
