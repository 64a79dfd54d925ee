"""Labelled images, from a folder of class folders or from an index.csv."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from models.classes import CellClass, class_named
from models.errors import InputError
from pipeline.images import ImageError, Rgb, find_images, read_image
from pipeline.tables import Row, read_table

INDEX = "index.csv"
SPLITS = ("train", "calibration", "test")


@dataclass
class Item:
    """One image. It has a label as a whole, or marks that each label the nucleus at a point."""

    path: Path
    group: str  # images that must stay on one side of any split
    um_per_px: float | None = None
    split: str = ""
    label: str = ""
    marks: list[tuple[float, float, CellClass]] = field(default_factory=list)

    @property
    def kind(self) -> CellClass | None:
        return class_named(self.label)

    def read(self) -> Rgb:
        try:
            return read_image(self.path)
        except ImageError as error:
            raise ImageError(f"{self.path}: {error}") from error


def digest(rgb: Rgb) -> str:
    """Recognises a picture again, whatever its file is called."""
    return hashlib.blake2b(rgb.tobytes(), digest_size=6).hexdigest()


def read_data_set(source: Path, um_per_px: float | None = None) -> list[Item]:
    """`um_per_px` is the scale of images for which the data set gives none."""
    if source.is_dir():
        index = next((file for file in source.iterdir() if file.name.lower() == INDEX), None)
        items = _from_index(index) if index else _from_folders(source)
    else:
        items = _from_index(source)
    if not items:
        raise InputError(f"{source} has no labelled images. Give class folders, or an {INDEX}.")
    for item in items:
        item.um_per_px = item.um_per_px or um_per_px
    return items


def _from_folders(root: Path) -> list[Item]:
    files = (file for file in find_images([root]) if file.parent != root)
    return [Item(file, str(file.relative_to(root)), label=file.relative_to(root).parts[0]) for file in files]


def _from_index(index: Path) -> list[Item]:
    items: dict[str, Item] = {}
    for row in read_table(index, required=("file", "label")):
        name, split = row["file"].replace("\\", "/"), row["split"].lower()
        if not name or not row["label"]:
            raise row.error("it needs both a file and a label.")
        if split and split not in SPLITS:
            raise row.error(f"split is “{row['split']}”, but should be {', '.join(SPLITS)} or empty.")
        if name not in items:
            if not (index.parent / name).is_file():
                raise row.error(f"there is no file {name}.")
            group = row["group"].casefold() or name
            items[name] = Item(index.parent / name, group, row.number("um_per_px"), split)
        _add_label(items[name], row)
    return list(items.values())


def _add_label(item: Item, row: Row) -> None:
    x, y, kind = row.number("x_px"), row.number("y_px"), class_named(row["label"])
    if (x is None) != (y is None):
        raise row.error("it needs both x_px and y_px, or neither.")
    if x is not None and y is not None:
        if kind is None:
            raise row.error(f"“{row['label']}” is not a class of cell.")
        item.marks.append((x, y, kind))
    elif item.label and (item.kind or item.label.casefold()) != (kind or row["label"].casefold()):
        raise row.error(f"{item.path.name} is already labelled “{item.label}”.")
    else:
        item.label = row["label"]
