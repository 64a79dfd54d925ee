"""JPEG, PNG, BMP, WebP, GIF, JPEG 2000, PGM, HEIC and AVIF, through Pillow."""

import threading
from functools import cache, partial

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from pipeline.images import Rgb
from pipeline.reading.colours import from_channels, to_srgb
from pipeline.reading.depth import eight_bits
from pipeline.reading.errors import DamagedError
from pipeline.reading.pictures import (
    MAX_FIELD_MEGAPIXELS,
    ImageFile,
    Picture,
    Pixels,
    check_count,
    check_untiled_size,
    stream,
)
from pipeline.reading.pyramid import Level, Pyramid
from pipeline.reading.scales import UM_PER_INCH, resolution_scale

Image.MAX_IMAGE_PIXELS = None  # `check_untiled_size` is the limit
_PNG_DEPTH = 24  # where the header has it
_EXIF_UNITS_UM = {2: UM_PER_INCH, 3: 1e4}
_MP_ENTRIES = 0xB002
_AUXILIARY_MARKS = (b"AuxiliaryImageType", b"hdrgm:")  # of a phone's gain, depth and matte maps


def read(content: bytes, kind: str) -> ImageFile:
    """`kind` is Pillow's name for the format."""
    if kind == "HEIF":
        _register_heif()
    frames = _Frames(content, kind)
    return ImageFile(frames.pictures(), reads_from_bytes=True)


@cache
def _register_heif() -> None:
    import pi_heif

    pi_heif.register_heif_opener()


class _Frames:
    """The frames of an animation build on each other, so one decoder goes through them in turn."""

    def __init__(self, content: bytes, kind: str) -> None:
        self._content = content
        self._kind = kind
        self._image = self._opened()
        self._count: int = getattr(self._image, "n_frames", 1)
        self._lock = threading.Lock()

    def _opened(self) -> Image.Image:
        return Image.open(stream(self._content), formats=[self._kind])

    def pictures(self) -> list[Picture]:
        check_count(self._count)
        image = self._opened() if self._count > 1 else self._image
        pictures = []
        for number in range(self._count):
            if image.format in ("MPO", "HEIF"):  # whose frames differ in size
                image.seek(number)
            check_untiled_size(*image.size)
            if not _is_auxiliary(image, number):
                pictures.append(Picture(*image.size, _scale(image), partial(self._decode, number)))
        return pictures

    def _decode(self, number: int) -> Pixels:
        if self._count == 1:
            return _pixels(self._opened(), self._content)
        with self._lock:
            if number < self._image.tell():
                self._image = self._opened()
            self._image.seek(number)
            frame = self._image.copy()
        return _pixels(frame, self._content)


def _is_auxiliary(image: Image.Image, number: int) -> bool:
    """Whether a further picture inside a JPEG is marked as something other than a photograph."""
    if image.format != "MPO" or not number:
        return False
    kind = image.mpinfo[_MP_ENTRIES][number]["Attribute"]["MPType"]  # type: ignore[attr-defined]
    return "Thumbnail" in kind or any(mark in image.info.get("xmp", b"") for mark in _AUXILIARY_MARKS)


def _scale(image: Image.Image) -> float | None:
    """From the format's own resolution, or else from EXIF's."""
    across, down = image.info.get("dpi", (0, 0))
    exif = Image.Exif()
    exif.load(image.info.get("exif") or b"")
    return resolution_scale(float(across), float(down), UM_PER_INCH) or resolution_scale(
        float(exif.get(ExifTags.Base.XResolution, 0)),
        float(exif.get(ExifTags.Base.YResolution, 0)),
        _EXIF_UNITS_UM.get(exif.get(ExifTags.Base.ResolutionUnit, 2), 0),
    )


def _pixels(image: Image.Image, content: bytes) -> Pixels:
    profile = image.info.get("icc_profile")
    is_deep_png = image.format == "PNG" and content[_PNG_DEPTH] == 16
    if image.mode.startswith("RGB") and (is_deep_png or image.format in ("PPM", "JPEG2000")):
        return _deep_colour(content, profile)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return from_channels(eight_bits(np.asarray(image)))
    if image.width * image.height <= MAX_FIELD_MEGAPIXELS * 1e6:
        return to_srgb(image, profile)
    return Pyramid([Level(*image.size, lambda box: to_srgb(image.crop(box), profile))], np.asarray)


def _deep_colour(content: bytes, profile: bytes | None) -> Rgb:
    """Pillow keeps only the high byte of deep colour, where 12-bit data is nearly black."""
    bgr = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if bgr is None:
        raise DamagedError
    parts = [eight_bits(part) for part in (bgr[..., 2::-1], bgr[..., 3:]) if part.size]
    return from_channels(np.dstack(parts), profile)
