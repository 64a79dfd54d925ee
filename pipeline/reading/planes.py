"""The pixels of a picture whose samples are RGB, grey, or a grey plane for each channel."""

from collections.abc import Sequence

import numpy as np

from pipeline.images import Rgb
from pipeline.reading.colours import Channel, channel_colours, from_channels, mixed
from pipeline.reading.depth import Samples, eight_bits, full_range
from pipeline.reading.pyramid import Level, Pyramid


def stacked(planes: Sequence[Level]) -> Level:
    """One level with the channels of several."""
    if len(planes) == 1:
        return planes[0]
    return Level(planes[0].width, planes[0].height, lambda box: np.dstack([p.read(box) for p in planes]))


def range_of(levels: Sequence[Level], dtype: np.dtype[np.generic], bits: int | None) -> float:
    """One range for the whole picture, so that all its parts are lit alike."""
    if dtype == np.uint8 and bits in (None, 8):
        return 256.0
    return full_range(levels[-1].sample(), bits)


def pixels_of(
    levels: Sequence[Level],
    dtype: np.dtype[np.generic],
    bits: int | None = None,
    channels: Sequence[Channel] = (),
    profile: bytes | None = None,
) -> Pyramid:
    """With more than one of `channels`, the samples are a grey plane for each."""
    value_range = range_of(levels, dtype, bits)
    colours = channel_colours(channels) if len(channels) > 1 else None

    def to_rgb(samples: Samples) -> Rgb:
        pixels = eight_bits(samples, value_range)
        return from_channels(mixed(pixels, colours) if colours else pixels, profile)

    return Pyramid(levels, to_rgb)
