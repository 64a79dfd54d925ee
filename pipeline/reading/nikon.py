"""Nikon ND2, through nd2. Each position, focal plane and time is a picture."""

from functools import partial
from math import prod
from pathlib import Path

import nd2
import numpy as np

from pipeline.reading.colours import Channel
from pipeline.reading.errors import DamagedError
from pipeline.reading.pictures import ImageFile, Picture, Pixels, check_count, check_untiled_size
from pipeline.reading.planes import pixels_of
from pipeline.reading.pyramid import Level
from pipeline.reading.scales import stated_scale


def read(path: Path) -> ImageFile:
    with path.open("rb") as handle, nd2.ND2File(handle) as file:
        width, height = file.sizes["X"], file.sizes["Y"]
        check_untiled_size(width, height)
        looped = prod(size for axis, size in file.sizes.items() if axis not in "CYXS")
        count = max(looped, file.attributes.sequenceCount)
        check_count(count)
        volume = (file.metadata.channels or [])[0].volume
        scale = stated_scale(*volume.axesCalibration[:2]) if volume.axesCalibrated[0] else None
        colours = file.attributes.channelCount or 1 if file.is_rgb else 1
    frames = [(frame, colour) for frame in range(count) for colour in range(colours)]
    return ImageFile([Picture(width, height, scale, partial(_decode, path, *frame)) for frame in frames])


def _decode(path: Path, frame: int, colour_channel: int) -> Pixels:
    with path.open("rb") as handle, nd2.ND2File(handle) as file:
        shape = -1, file.sizes["Y"], file.sizes["X"], file.components_per_channel
        planes = np.array(file.read_frame(frame)).reshape(shape)
        if not planes.any():  # as nd2 gives a frame that is missing
            raise DamagedError
        bits = file.attributes.bitsPerComponentSignificant
        if not file.is_rgb:
            samples = np.dstack(list(planes))
            described = [channel.channel for channel in file.metadata.channels or []]
            channels = [Channel(c.name, (c.color.r, c.color.g, c.color.b)) for c in described]
        elif file.is_legacy:
            samples, channels = planes[colour_channel, ..., :3], []
        else:  # stored as blue, green, red
            samples, channels = planes[colour_channel, ..., 2::-1], []
    return pixels_of([Level.of_array(samples)], samples.dtype, bits, channels)
