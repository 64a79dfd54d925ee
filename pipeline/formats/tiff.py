"""TIFF, with its OME and ImageJ dialects, through tifffile."""

import io
import logging
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from PIL import Image, ImageOps
from tifffile import EXTRASAMPLE, PHOTOMETRIC, RESUNIT

from pipeline.formats.common import (
    MAX_PAGES,
    Contents,
    ImageError,
    Rgb,
    believable,
    check_size,
    eight_bits,
    from_channels,
)

_UM_PER_UNIT = {"nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6} | dict.fromkeys(
    ("µm", "μm", "um", "\\u00b5m", "micron", "microns"), 1.0
)
_ORIENTATION = 274
logging.getLogger("tifffile").disabled = True  # its complaints quote the file's text


def contents(content: bytes) -> Contents:
    tiff = tifffile.TiffFile(io.BytesIO(content))
    _refuse_truncated(tiff, content)
    widest = max(series.keyframe.imagewidth for series in tiff.series)
    pages = []
    for series in tiff.series:
        if not series.keyframe.is_reduced and 2 * series.keyframe.imagewidth > widest:  # or it is a thumbnail
            check_size(series.keyframe.imagewidth, series.keyframe.imagelength)
            pages += [partial(_decode, series, planes) for planes in _pictures(series)[: MAX_PAGES + 1]]
    return Contents(pages, scale(tiff))


def _refuse_truncated(tiff: tifffile.TiffFile, content: bytes) -> None:
    """tifffile passes over what is missing, and a missing page may hold the cancer."""
    link = tiff.pages.next_page_offset or 0
    ends = (
        at + size
        for page in tiff.pages
        for at, size in zip(page.dataoffsets, page.databytecounts, strict=True)
    )
    if any(content[link : link + tiff.tiff.offsetsize]) or max(ends) > len(content):
        raise OSError("truncated")


def _pictures(series: Any) -> list[list[int]]:
    """The planes of each picture: one, or one for each colour."""
    shape = series.shape[: series.ndim - series.keyframe.ndim]
    planes = np.arange(int(np.prod(shape))).reshape(shape)
    axes = series.axes[: len(shape)]
    if "C" not in axes or series.keyframe.samplesperpixel > 1:
        return list(planes.reshape(-1, 1).tolist())
    return list(np.moveaxis(planes, axes.index("C"), -1).reshape(-1, shape[axes.index("C")])[:, :3].tolist())


def _decode(series: Any, planes: list[int]) -> Rgb:
    page = series.keyframe
    if page.photometric == PHOTOMETRIC.CIELAB or page.imagedepth > 1:
        raise ImageError("This kind of TIFF cannot be read. Save it as RGB.")
    parts = [series.asarray(key=plane).reshape(page.shaped)[:, 0] for plane in planes]
    pixels = np.dstack([sample for part in parts for sample in part])
    bits = page.bitspersample if page.bitspersample not in (1, 16, 32, 64) else None
    if len(planes) > 1:  # two channels, as in fluorescence, leave blue dark
        rgb = from_channels(np.pad(eight_bits(pixels, bits), ((0, 0), (0, 0), (0, 3 - len(planes)))))
    elif page.photometric == PHOTOMETRIC.PALETTE:
        rgb = from_channels(eight_bits(page.colormap).T[pixels[..., 0]])
    else:
        rgb = _colours(page, pixels, bits)
    orientation = page.tags.valueof(_ORIENTATION, 1)
    if orientation == 1:
        return rgb
    image = Image.fromarray(rgb)
    image.getexif()[_ORIENTATION] = int(orientation)
    return np.asarray(ImageOps.exif_transpose(image))


def _colours(page: Any, pixels: Any, bits: int | None) -> Rgb:
    count = 4 if page.photometric == PHOTOMETRIC.SEPARATED else 3 if pixels.shape[2] >= 3 else 1
    colours = eight_bits(pixels[..., :count], bits)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        colours = 255 - colours
    if count < min(4, pixels.shape[2]) and page.extrasamples[-1:] != (EXTRASAMPLE.UNSPECIFIED,):
        colours = np.dstack([colours, eight_bits(pixels[..., -1], bits)])
    raw_ycbcr = page.photometric == PHOTOMETRIC.YCBCR and "JPEG" not in page.compression.name
    return from_channels(colours, page.iccprofile, "CMYK" if count == 4 else "YCbCr" if raw_ycbcr else None)


def scale(tiff: tifffile.TiffFile) -> float | None:
    pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels") if tiff.ome_metadata else None
    if pixels is not None and pixels.get("PhysicalSizeX"):
        across, down = (
            float(pixels.get(f"PhysicalSize{axis}", pixels.attrib["PhysicalSizeX"]))
            * _UM_PER_UNIT.get(pixels.get(f"PhysicalSize{axis}Unit", "µm"), 0)
            for axis in "XY"
        )
        return believable(across, down, stated=True)
    page = tiff.pages.first
    stated = _UM_PER_UNIT.get(str((tiff.imagej_metadata or {}).get("unit")).lower())
    unit = stated or {
        RESUNIT.INCH: 25400,
        RESUNIT.CENTIMETER: 1e4,
        RESUNIT.MILLIMETER: 1e3,
        RESUNIT.MICROMETER: 1,
    }.get(RESUNIT(page.resolutionunit))
    if not unit or min(page.resolution) <= 0:
        return None
    return believable(unit / page.resolution[0], unit / page.resolution[1], stated=bool(stated))
