"""JPEG, PNG, BMP, WebP, JPEG 2000 and PGM, through Pillow."""

import io
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageOps

from pipeline.formats.common import Contents, Rgb, believable, check_size, eight_bits, from_channels, to_srgb

_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "PPM", "JPEG2000")
_PNG_DEPTH = 24  # where the header has it


def contents(content: bytes) -> Contents:
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    check_size(*image.size)
    dots = [float(per_inch) for per_inch in image.info.get("dpi", (0, 0))]
    scale = believable(25400 / dots[0], 25400 / dots[1], stated=False) if min(dots) > 0 else None
    return Contents([partial(_decode, content)], scale)


def _decode(content: bytes) -> Rgb:
    image = Image.open(io.BytesIO(content), formats=_FORMATS)
    profile = image.info.get("icc_profile")
    if image.mode.startswith("RGB") and (
        image.format == "PPM" or (image.format == "PNG" and content[_PNG_DEPTH] == 16)
    ):
        # Pillow keeps only the high byte of deep colour, where 12-bit data is nearly black.
        deep = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
        if deep is None:
            raise OSError("truncated")
        parts = [eight_bits(part) for part in (deep[..., 2::-1], deep[..., 3:]) if part.size]
        return from_channels(np.dstack(parts), profile)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return from_channels(eight_bits(np.asarray(image)))
    return to_srgb(image, profile)
