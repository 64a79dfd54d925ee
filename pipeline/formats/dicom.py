"""DICOM, through pydicom."""

import io
import logging
import warnings
from functools import partial

import numpy as np
import pydicom
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array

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

# Its complaints quote the file's values, which may be a patient's.
logging.getLogger("pydicom").disabled = True
warnings.filterwarnings("ignore", module="pydicom")


def contents(content: bytes) -> Contents:
    header = pydicom.dcmread(io.BytesIO(content), stop_before_pixels=True)
    if "Rows" not in header:
        raise ImageError("This DICOM file holds no image, or ends early.")
    check_size(header.Columns, header.Rows)
    shared = (header.get("SharedFunctionalGroupsSequence") or [header])[0]
    spacing_mm = (shared.get("PixelMeasuresSequence") or [header])[0].get("PixelSpacing")
    frames = range(min(int(header.get("NumberOfFrames") or 1), MAX_PAGES + 1))
    return Contents(
        [partial(_decode, content, header, frame) for frame in frames],
        believable(1000 * float(spacing_mm[1]), 1000 * float(spacing_mm[0]), stated=True)
        if spacing_mm
        else None,
        str(header.get("PatientID") or ""),
    )


def _decode(content: bytes, header: pydicom.Dataset, frame: int) -> Rgb:
    deflated = header.file_meta.TransferSyntaxUID.is_deflated  # which cannot be read a frame at a time
    pixels = pixel_array(
        pydicom.dcmread(io.BytesIO(content)) if deflated else io.BytesIO(content), index=frame
    )
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return from_channels(eight_bits(apply_color_lut(pixels, header)))
    if pixels.min() < 0:
        pixels = pixels.astype(np.int32) - int(pixels.min())
    shown = eight_bits(pixels, header.BitsStored if header.BitsStored < 16 else None)
    profile = (header.get("OpticalPathSequence") or [header])[0].get("ICCProfile") or header.get("ICCProfile")
    return from_channels(255 - shown if header.PhotometricInterpretation == "MONOCHROME1" else shown, profile)
