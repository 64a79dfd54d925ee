"""DICOM pictures. Each frame is one, unless the frames are the tiles of a slide."""

from functools import partial

import numpy as np
from pydicom.pixels.processing import apply_color_lut

from pipeline.images import Rgb
from pipeline.reading import dicom_slide
from pipeline.reading.colours import from_channels
from pipeline.reading.depth import eight_bits, full_range
from pipeline.reading.dicom_frames import Instance
from pipeline.reading.pictures import ImageFile, Picture, Source, check_count


def read(source: Source) -> ImageFile:
    instance = Instance(source)
    header = instance.header
    if dicom_slide.is_part(instance):
        return dicom_slide.read(instance)
    instance.check()
    check_count(instance.frame_count)
    pictures = [
        Picture(header.Columns, header.Rows, instance.um_per_px(frame), partial(_decode, instance, frame))
        for frame in range(instance.frame_count)
    ]
    return ImageFile(pictures, instance.patient_id, reads_from_bytes=True)


def _decode(instance: Instance, frame: int) -> Rgb:
    header = instance.header
    samples = instance.frame(frame)
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return from_channels(eight_bits(apply_color_lut(samples[..., 0], header)))
    if samples.min() < 0:
        samples = samples.astype(np.int32) - int(samples.min())
    pixels = eight_bits(samples, full_range(samples, header.BitsStored))
    if header.PhotometricInterpretation == "MONOCHROME1":
        pixels = 255 - pixels
    return from_channels(pixels, instance.profile)
