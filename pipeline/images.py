"""The one image reader: any supported file in, 8-bit sRGB out."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from pipeline.formats import plain
from pipeline.formats.common import TOO_LARGE, Contents
from pipeline.formats.common import ImageError as ImageError
from pipeline.formats.common import Rgb as Rgb

if TYPE_CHECKING:
    from pipeline.formats.whole_slide import WholeSlide

_PLAIN = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".jp2", ".pgm", ".ppm")
SUFFIXES = (*_PLAIN, ".tif", ".tiff", ".dcm", ".dicom", ".svs", ".ndpi")
MAX_FILE_MB = 500
_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def find_images(paths: Iterable[Path]) -> list[Path]:
    """Files as given, and folders' images at any depth, passing over hidden ones."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            inside = (file for file in path.rglob("*") if file.suffix.lower() in SUFFIXES)
            found += sorted(f for f in inside if f.is_file() and not is_hidden(f.relative_to(path)))
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def is_slide(path: Path) -> bool:
    if path.suffix.lower() in _PLAIN:
        return False
    from pipeline.formats import whole_slide

    return whole_slide.is_slide(path)


def open_slide(path: Path) -> "WholeSlide":
    from pipeline.formats.whole_slide import WholeSlide

    with _explained():
        return WholeSlide(path)


def read_image(path: Path) -> Rgb:
    """The file's first page."""
    return decode_image(image_bytes(path))


def read_contents(path: Path) -> Contents:
    return contents_of(image_bytes(path))


def image_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise ImageError(f"The file is larger than the limit of {MAX_FILE_MB} MB.")
        return path.read_bytes()
    except OSError as error:
        raise ImageError(f"The file cannot be read: {error.strerror}.") from error


def decode_image(content: bytes) -> Rgb:
    return contents_of(content).pages[0]()


def contents_of(content: bytes) -> Contents:
    """The libraries for TIFF and DICOM are slow to import, so they wait for their first file."""
    if not content:
        raise ImageError("The file is empty: it may still be copying.")
    with _explained():
        if content[128:132] == b"DICM":
            from pipeline.formats import dicom

            found = dicom.contents(content)
        elif content[:4] in _TIFF_MARKS:
            from pipeline.formats import tiff

            found = tiff.contents(content)
        else:
            found = plain.contents(content)
        first, *rest = found.pages
    explained: Callable[[Callable[[], Rgb]], Callable[[], Rgb]] = _explained()
    return replace(found, pages=[explained(page) for page in (first, *rest)])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ImageError:
        raise
    except UnidentifiedImageError as error:
        raise ImageError(
            "This is not a JPEG, PNG, TIFF, BMP, WebP, PGM or DICOM image, or it is damaged."
        ) from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ImageError(TOO_LARGE) from error
    except MemoryError as error:
        raise ImageError("There is not enough memory to read the image.") from error
    except Exception as error:  # the decoders' errors share no base class
        raise ImageError("The file ends early or is damaged: it may still be copying.") from error


def encode_image(rgb: Rgb, suffix: str) -> bytes:
    """As ".png", which loses nothing, or as ".jpg", for pictures that are only looked at."""
    options = [cv2.IMWRITE_JPEG_QUALITY, 88] if suffix == ".jpg" else []
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def resized(rgb: Rgb, factor: float) -> Rgb:
    """Shrinks by averaging, or enlarges by cubic interpolation."""
    height, width = rgb.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(rgb, size, interpolation=method), np.uint8)
