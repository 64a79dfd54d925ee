"""Leica LIF, through liffile. Each image, tile, focal plane and time is a picture."""

import logging
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from liffile import LifFile

from pipeline.reading.colours import Channel
from pipeline.reading.errors import DamagedError
from pipeline.reading.pictures import ImageFile, Picture, Pixels, check_count, check_untiled_size
from pipeline.reading.planes import pixels_of
from pipeline.reading.pyramid import Level
from pipeline.reading.scales import stated_scale, um_per_unit

logging.getLogger("liffile").disabled = True  # its complaints quote the file's text
_TAGGED_COLOURS = {"1": "red", "2": "green", "3": "blue"}


def read(path: Path) -> ImageFile:
    pictures: list[Picture] = []
    with LifFile(path) as file:
        for number, image in enumerate(file.images):
            sizes = image.sizes
            check_untiled_size(sizes["X"], sizes["Y"])
            if image.memory_block.offset + image.nbytes > path.stat().st_size:
                raise DamagedError
            together = ("X", "Y", "S") if "S" in sizes else ("X", "Y", "C")
            others = {axis: size for axis, size in sizes.items() if axis not in together}
            check_count(len(pictures) + prod(others.values()))
            scale = stated_scale(_pixel_um(image, 1), _pixel_um(image, 2))
            for place in product(*map(range, others.values())):
                decode = partial(_decode, path, number, dict(zip(others, place, strict=True)))
                pictures.append(Picture(sizes["X"], sizes["Y"], scale, decode))
    return ImageFile(pictures)


def _pixel_um(image: Any, dimension: int) -> float:
    """A dimension's length runs from the middle of its first pixel to that of its last."""
    axis = image.xml_element.find(f"./Data/Image//DimensionDescription[@DimID='{dimension}']").attrib
    return abs(float(axis["Length"])) * um_per_unit(axis["Unit"]) / (int(axis["NumberOfElements"]) - 1)


def _decode(path: Path, number: int, place: dict[str, int]) -> Pixels:
    with LifFile(path) as file:
        image: Any = file.images[number]
        described = image.xml_element.findall("./Data/Image//ChannelDescription")
        described.sort(key=lambda channel: int(channel.get("BytesInc")))
        if "S" in image.sizes or "C" not in image.sizes:
            samples, channels = np.atleast_3d(image.frame(**place)), []
        else:
            samples = np.dstack([image.frame(**place, C=channel) for channel in range(image.sizes["C"])])
            channels = [
                Channel(_TAGGED_COLOURS.get(c.get("ChannelTag"), c.get("LUTName"))) for c in described
            ]
    return pixels_of([Level.of_array(samples)], samples.dtype, int(described[0].get("Resolution")), channels)
