"""Zeiss CZI, through pylibCZIrw. Each scene, focal plane and time is a picture."""

from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from pylibCZIrw.czi import CziReader, Rectangle

from pipeline.reading.colours import Channel
from pipeline.reading.depth import Samples
from pipeline.reading.pictures import ImageFile, Picture, Pixels, check_count
from pipeline.reading.planes import pixels_of, stacked
from pipeline.reading.pyramid import Box, Level
from pipeline.reading.scales import stated_scale

_REDUCTIONS = (4, 16, 64)
_WHITE = (1.0, 1.0, 1.0)


def read(path: Path) -> ImageFile:
    reader = CziReader(str(path))
    metadata = ElementTree.fromstring(reader.raw_metadata or "<none/>")
    across, down = (
        float(metadata.findtext(f".//Scaling/Items/Distance[@Id='{a}']/Value") or 0) for a in "XY"
    )
    scale = stated_scale(1e6 * across, 1e6 * (down or across))
    bits = int(metadata.findtext(".//Information/Image/ComponentBitCount") or 0) or None
    ranges = {axis: range(*ends) for axis, ends in reader.total_bounding_box.items() if axis not in "XY"}
    is_grey = all(kind.startswith("Gray") for kind in reader.pixel_types.values())
    channels = _channels(metadata, len(ranges.pop("C"))) if is_grey else []
    scenes: dict[Any, Rectangle] = reader.scenes_bounding_rectangle_no_pyramid
    scenes = scenes or {None: reader.total_bounding_rectangle_no_pyramid}
    check_count(len(scenes) * prod(map(len, ranges.values())))
    is_pyramid = _has_reduced_tiles(reader)
    pictures = []
    for (scene, area), place in product(scenes.items(), product(*ranges.values())):
        plane = dict(zip(ranges, place, strict=True))
        planes = [plane | {"C": number} for number in range(len(channels))] or [plane]
        decode = partial(_decode, reader, scene, area, planes, bits, channels)
        pictures.append(Picture(area.w, area.h, scale, decode, is_pyramid))
    return ImageFile(pictures)


def _has_reduced_tiles(reader: CziReader) -> bool:
    reduced = []

    def look(_: int, tile: Any) -> bool:
        reduced.append(tile.physicalSize.w < tile.logicalRect.w)
        return not reduced[-1]

    reader.enumerate_subblocks(look)
    return any(reduced)


def _channels(metadata: ElementTree.Element, count: int) -> list[Channel]:
    described = metadata.findall(".//Information/Image/Dimensions/Channels/Channel")
    displayed = metadata.findall(".//DisplaySetting/Channels/Channel")
    channels = []
    for number in range(count):
        name = described[number].get("Name", "") if number < len(described) else ""
        code = displayed[number].findtext("Color") if number < len(displayed) else None
        red, green, blue = bytes.fromhex((code or "FFFFFF")[-6:])
        channels.append(Channel(name, (red, green, blue)))
    return channels


def _decode(
    reader: CziReader,
    scene: int | None,
    area: Rectangle,
    planes: list[dict[str, int]],
    bits: int | None,
    channels: list[Channel],
) -> Pixels:
    def region(plane: dict[str, int], reduction: int, box: Box) -> Samples:
        left, top, width, height = (reduction * side for side in (box.left, box.top, box.width, box.height))
        wanted = area.x + left, area.y + top, width, height
        bgr = reader.read(wanted, plane, scene, zoom=1 / reduction, background_pixel=_WHITE)
        return np.asarray(bgr[..., ::-1])

    reductions = [1, *(by for by in _REDUCTIONS if min(area.w, area.h) >= 256 * by)]
    levels = [
        stacked([Level(area.w // by, area.h // by, partial(region, plane, by)) for plane in planes])
        for by in reductions
    ]
    return pixels_of(levels, levels[0].read(Box(0, 0, 1, 1)).dtype, bits, channels)
