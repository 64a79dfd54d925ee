"""The one image reader: any supported file in, 8-bit sRGB out."""

import io
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from models.errors import InputError

Rgb = NDArray[np.uint8]  # (height, width, 3)

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm")
MAX_MEGAPIXELS = 80
MAX_FILE_MB = 500
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM")
_TOO_LARGE = f"The image is larger than the limit of {MAX_MEGAPIXELS} megapixels."


class ImageError(InputError):
    """An image file cannot be read."""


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


def read_image(path: Path) -> Rgb:
    return decode_image(image_bytes(path))


def image_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise ImageError(f"The file is larger than the limit of {MAX_FILE_MB} MB.")
        return path.read_bytes()
    except OSError as error:
        raise ImageError(f"The file cannot be read: {error.strerror}.") from error


def decode_image(content: bytes) -> Rgb:
    if not content:
        raise ImageError("The file is empty: it may still be copying.")
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if image.width * image.height > MAX_MEGAPIXELS * 1e6:
            raise ImageError(_TOO_LARGE)
        ImageOps.exif_transpose(image, in_place=True)
        return _to_rgb(image)
    except UnidentifiedImageError as error:
        raise ImageError(
            "This is not a JPEG, PNG, TIFF, BMP, WebP or PGM image, or it is damaged."
        ) from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ImageError(_TOO_LARGE) from error
    except (OSError, SyntaxError, ValueError, ImageCms.PyCMSError) as error:
        raise ImageError("The file ends early or is damaged: it may still be copying.") from error


def encode_image(rgb: Rgb, suffix: str) -> bytes:
    """As ".png", which loses nothing, or as ".jpg", for pictures that are only looked at."""
    options = [cv2.IMWRITE_JPEG_QUALITY, 88] if suffix == ".jpg" else []
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def _to_rgb(image: Image.Image) -> Rgb:
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image, np.float32)
        bits = max(8, int(values.max()).bit_length())  # 12-bit cameras fill 16-bit files
        image = Image.fromarray((values.clip(0) / 2 ** (bits - 8)).astype(np.uint8))
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        glass = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(glass, image.convert("RGBA")).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        source, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def resized(rgb: Rgb, factor: float) -> Rgb:
    """Shrinks by averaging, or enlarges by cubic interpolation."""
    height, width = rgb.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(rgb, size, interpolation=method), np.uint8)
