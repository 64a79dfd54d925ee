"""What TIFF's dialects say of scale, depth and channels, and of which pictures are not tissue."""

import re
from dataclasses import dataclass, replace
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import tifffile
from tifffile import RESUNIT

from pipeline.reading.colours import Channel
from pipeline.reading.scales import UM_PER_INCH, resolution_scale, stated_scale, um_per_unit

_AUXILIARY_NAME = re.compile(r"(slide )?(label|macro|thumbnail|overview|map)( image)?", re.IGNORECASE)
_RESOLUTION_UNITS_UM = {
    RESUNIT.INCH: UM_PER_INCH,
    RESUNIT.CENTIMETER: 1e4,
    RESUNIT.MILLIMETER: 1e3,
    RESUNIT.MICROMETER: 1.0,
}


@dataclass(frozen=True)
class SeriesFacts:
    um_per_px: float | None = None
    resolution_unit_um: float = 0.0  # ImageJ's, which replaces that of each page's resolution
    bits: int | None = None
    channels: tuple[Channel, ...] = ()
    is_auxiliary: bool = False  # a label, thumbnail or overview


def facts_of(tiff: tifffile.TiffFile, described: list[Any]) -> list[SeriesFacts]:
    """One for each image that the file describes, which is one for each series unless some are missing."""
    kind = described[0].kind if described else ""
    if kind == "ome":
        return [_ome(image) for image in ElementTree.fromstring(tiff.ome_metadata or "").iterfind("{*}Image")]
    if kind == "scn":
        root = ElementTree.fromstring(tiff.pages.first.description)
        return [
            _leica(image, slide)
            for slide in root.iterfind("{*}collection")
            for image in slide.iterfind("{*}image")
        ]
    return [replace(file_facts(tiff), is_auxiliary=_is_auxiliary(series.name)) for series in described]


def file_facts(tiff: tifffile.TiffFile) -> SeriesFacts:
    """From the dialects that describe all pages at once."""
    imagej = tiff.imagej_metadata or {}
    return SeriesFacts(
        um_per_px=_vendor_scale(tiff),
        resolution_unit_um=um_per_unit(str(imagej.get("unit", ""))),
        channels=_imagej_channels(imagej),
    )


def scale_of(page: Any, facts: SeriesFacts) -> float | None:
    across, down = page.resolution
    if facts.um_per_px:
        return facts.um_per_px
    if facts.resolution_unit_um and across > 0 and down > 0:
        return stated_scale(facts.resolution_unit_um / across, facts.resolution_unit_um / down)
    return resolution_scale(across, down, _RESOLUTION_UNITS_UM.get(page.resolutionunit, 0))


def _is_auxiliary(name: str) -> bool:
    return bool(_AUXILIARY_NAME.fullmatch(name.strip()))


def _vendor_scale(tiff: tifffile.TiffFile) -> float | None:
    """Olympus's and Zeiss's are in metres."""
    if olympus := tiff.sis_metadata:
        return stated_scale(1e6 * olympus.get("pixelsizex", 0), 1e6 * olympus.get("pixelsizey", 0))
    if zeiss := tiff.lsm_metadata:
        return stated_scale(1e6 * zeiss["VoxelSizeX"], 1e6 * zeiss["VoxelSizeY"])
    if tiff.is_svs and (aperio := re.search(r"\|MPP = ([\d.]+)", tiff.pages.first.description)):
        return stated_scale(float(aperio[1]), float(aperio[1]))
    return None


def _imagej_channels(imagej: dict[str, Any]) -> tuple[Channel, ...]:
    names = imagej.get("Labels", [])
    tables = imagej.get("LUTs", [])
    channels = []
    for number in range(imagej.get("channels", 0)):
        name = names[number] if isinstance(names, list) and number < len(names) else ""
        table = tables[number] if isinstance(tables, list) and number < len(tables) else None
        channels.append(Channel(name, None if table is None else tuple(table[:, -1].tolist())))
    return tuple(channels)


def _ome(image: Element) -> SeriesFacts:
    pixels = next(image.iterfind("{*}Pixels"))
    across = float(pixels.get("PhysicalSizeX", 0)) * um_per_unit(pixels.get("PhysicalSizeXUnit", "µm"))
    down = float(pixels.get("PhysicalSizeY", 0)) * um_per_unit(pixels.get("PhysicalSizeYUnit", "µm"))
    return SeriesFacts(
        um_per_px=stated_scale(across, down or across),
        bits=int(pixels.get("SignificantBits", 0)) or None,
        channels=tuple(map(_ome_channel, pixels.iterfind("{*}Channel"))),
        is_auxiliary=_is_auxiliary(image.get("Name", "")),
    )


def _ome_channel(channel: Element) -> Channel:
    red, green, blue, _ = (int(channel.get("Color", -1)) % 2**32).to_bytes(4)
    return Channel(channel.get("Name", ""), (red, green, blue))


def _leica(image: Element, slide: Element) -> SeriesFacts:
    """Sizes are in nanometres. The overview is the image whose view is the whole slide."""
    view = next(image.iterfind("{*}view"))
    pixels = next(image.iterfind("{*}pixels"))
    across, down = (int(view.attrib[size]) / int(pixels.attrib[size]) / 1000 for size in ("sizeX", "sizeY"))
    covers_slide = all(view.get(size) == slide.get(size) for size in ("sizeX", "sizeY"))
    has_others = len(slide.findall("{*}image")) > 1
    return SeriesFacts(um_per_px=stated_scale(across, down), is_auxiliary=covers_slide and has_others)
