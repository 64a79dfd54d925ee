"""The fields of a file: its one picture, its pages, or the tissue of a whole slide."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pipeline.features import ASSUMED_UM_PER_PX
from pipeline.images import Rgb, is_slide, open_slide, read_contents

if TYPE_CHECKING:
    from pipeline.formats.whole_slide import WholeSlide

_FIELD_UM = (512.0, 384.0)
_MAX_FIELD_PX = 4096
_GLANCE_UM_PER_PX = 4.0
_BARE_GLASS = 14  # the most that its grey levels vary at a glance


@dataclass(frozen=True)
class Place:
    page: int = 0  # 0 on a slide
    x_px: int = 0
    y_px: int = 0

    def __str__(self) -> str:
        return f"page {self.page}" if self.page else f"x {self.x_px}, y {self.y_px}"


@dataclass(frozen=True)
class Part:
    """One field of a file. It is read only when asked for."""

    read: Callable[[], Rgb]
    um_per_px: float | None
    place: Place | None = None  # None when it is the whole file


def parts_of(path: Path, um_per_px: float | None) -> Iterator[Part]:
    """At least one. `um_per_px` takes the place of the file's own scale."""
    if is_slide(path):
        slide = open_slide(path)
        return _tissue_of(slide, um_per_px or slide.um_per_px)
    found = read_contents(path)
    several = len(found.pages) > 1
    return (
        Part(read, um_per_px or found.um_per_px, Place(page) if several else None)
        for page, read in enumerate(found.pages, start=1)
    )


def _tissue_of(slide: "WholeSlide", um_per_px: float | None) -> Iterator[Part]:
    scale = um_per_px or ASSUMED_UM_PER_PX
    columns, rows = (
        _spans(size, min(field_um / scale, _MAX_FIELD_PX))
        for size, field_um in zip(slide.shape[1::-1], _FIELD_UM, strict=True)
    )
    step, found = max(1, round(_GLANCE_UM_PER_PX / scale)), False
    for top, bottom in rows:
        for left, right in columns:
            is_last_chance = not found and (bottom, right) == slide.shape[:2]
            if is_last_chance or not _is_bare(slide[top:bottom:step, left:right:step]):
                found = True
                place = Place(0, left, top) if len(rows) * len(columns) > 1 else None
                yield Part(partial(slide.__getitem__, np.s_[top:bottom, left:right]), um_per_px, place)


def _spans(size: int, most: float) -> list[tuple[int, int]]:
    """Equal parts, so that no sliver is left at the edge."""
    edges = np.linspace(0, size, 1 + int(np.ceil(size / max(most, 256)))).round().astype(int).tolist()
    return list(pairwise(edges))


def _is_bare(glance: Rgb) -> bool:
    return bool(np.ptp(glance[..., 1]) <= _BARE_GLASS)
