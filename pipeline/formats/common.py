"""What the readers share: limits, scales, and the way from any pixels to 8-bit sRGB."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from models.errors import InputError

Rgb = NDArray[np.uint8]  # (height, width, 3)

MAX_MEGAPIXELS = 80
MAX_PAGES = 1000
TOO_LARGE = f"The image is larger than the limit of {MAX_MEGAPIXELS} megapixels."
_STATED_UM_PER_PX = (0.01, 20.0)
_RESOLUTION_UM_PER_PX = (0.04, 2.2)  # no screen, printer or flatbed scanner is this fine


class ImageError(InputError):
    """An image file cannot be read."""


@dataclass(frozen=True)
class Contents:
    """What a file's header says. Each page is decoded only when it is called."""

    pages: Sequence[Callable[[], Rgb]]
    um_per_px: float | None = None
    patient_id: str = ""

    def __post_init__(self) -> None:
        if len(self.pages) > MAX_PAGES:
            raise ImageError(f"The file has more than the limit of {MAX_PAGES:,} pages.")


def check_size(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1e6:
        raise ImageError(TOO_LARGE)


def believable(across_um: float, down_um: float, *, stated: bool) -> float | None:
    """A scale, if the pixels are square and of a microscope's size.

    One that is not `stated` as such comes from dots per inch, which most files have and few mean.
    """
    low, high = _STATED_UM_PER_PX if stated else _RESOLUTION_UM_PER_PX
    return round(across_um, 6) if low <= across_um <= high and abs(down_um / across_um - 1) < 0.02 else None


def eight_bits(values: NDArray[Any], bits: int | None = None) -> Rgb:
    """Cameras put 10, 12 or 14 bits into 16-bit files without saying so: the values tell."""
    if values.dtype == np.uint8 and bits in (None, 8):
        return values
    if values.dtype.kind in "fb":
        values = np.nan_to_num(values.astype(np.float32), posinf=0)
        values = (values * (255 if values.max() < 2 else 1)).round().clip(0, 2**31 - 128).astype(np.int32)
    bits = bits or max(8, (int(values.max()).bit_length() + 1) // 2 * 2)
    scaled = values.clip(0) >> (bits - 8) if bits >= 8 else values * (255 // (2**bits - 1))
    return np.asarray(scaled.astype(np.uint8))


def from_channels(pixels: Rgb, profile: bytes | None = None, mode: str | None = None) -> Rgb:
    """From (height, width) or (height, width, channels): grey or RGB, with or without alpha."""
    channels = 1 if pixels.ndim == 2 else pixels.shape[2]
    if channels == 3 and not profile and not mode:
        return np.ascontiguousarray(pixels)
    mode = mode or ("L", "LA", "RGB", "RGBA")[channels - 1]
    return to_srgb(Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes()), profile)


def to_srgb(image: Image.Image, profile: bytes | None) -> Rgb:
    """What is transparent becomes bare glass."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode != "CMYK":
        image = image if image.mode == "RGB" else image.convert("RGB")
    if profile and profile[16:20].decode("latin-1").strip() == image.mode:  # the profile's colour space
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
