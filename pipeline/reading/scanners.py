"""Scanners' own formats, through OpenSlide."""

from functools import partial
from pathlib import Path

import numpy as np
import openslide
from PIL import Image

from pipeline.images import Rgb
from pipeline.reading import tiff
from pipeline.reading.colours import from_channels
from pipeline.reading.errors import UnsupportedError
from pipeline.reading.pictures import ImageFile, Picture
from pipeline.reading.pyramid import Box, Level, Pyramid
from pipeline.reading.scales import stated_scale


def is_scanned_tiff(path: Path) -> bool:
    """False where OpenSlide would leave out scenes, channels or focal planes that tifffile reads."""
    vendor = openslide.OpenSlide.detect_format(path)
    if vendor in ("aperio", "hamamatsu", "ventana", "argos"):
        return not tiff.has_focal_planes(path)
    return vendor not in (None, "generic-tiff", "leica")


def read(path: Path) -> ImageFile:
    try:
        slide = openslide.OpenSlide(path)
    except openslide.OpenSlideError as error:
        if "unsupported" in str(error).lower():
            raise UnsupportedError("This kind of slide") from error
        raise
    if int(slide.properties.get("hamamatsu.NoLayers", 1)) > 1:
        raise UnsupportedError("A VMS or VMU slide of several focal planes")
    across, down = (float(slide.properties.get(f"openslide.mpp-{axis}", 0)) for axis in "xy")
    levels = [Level(*size, partial(_region, slide, n)) for n, size in enumerate(slide.level_dimensions)]
    profile = slide.color_profile.tobytes() if slide.color_profile else None
    pixels = Pyramid(levels, partial(from_channels, profile=profile))
    return ImageFile(
        [Picture(*slide.dimensions, stated_scale(across, down), lambda: pixels, is_pyramid=True)]
    )


def _region(slide: openslide.OpenSlide, level: int, box: Box) -> Rgb:
    """What was not scanned is white."""
    zoom = slide.level_downsamples[level]
    region = slide.read_region(
        (round(box.left * zoom), round(box.top * zoom)), level, (box.width, box.height)
    )
    glass = Image.new("RGB", region.size, "white")
    glass.paste(region, mask=region)
    return np.asarray(glass)
