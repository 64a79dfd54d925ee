"""The model file: a zip of JSON, plain arrays and an optional ONNX network. It holds no code."""

import dataclasses
import io
import json
import typing
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from models.card import Card
from models.errors import ModelFileError
from models.ned import NETWORKS, Ned

FORMAT = "lcds-model"
FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 500_000_000


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    ned: Ned
    network: bytes | None  # ONNX; carried here so that the model outlives the shipped one
    seen: frozenset[str] = frozenset()  # digests of the images it learned from or was calibrated on


def model_bytes(model: Model) -> bytes:
    """The file's content. The same model always gives the same bytes."""
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "card": model.card.model_dump(mode="json"),
        "seen": sorted(model.seen),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(header, indent=1))
        for name, array in _flatten(model.ned, "ned"):
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as file:
                np.save(file, array, allow_pickle=False)
        if model.network:
            archive.writestr(zipfile.ZipInfo("network.onnx"), model.network)
    return content.getvalue()


def read_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path.name)
    except OSError as error:
        raise ModelFileError(f"The model {path.name} cannot be read: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise ModelFileError(f"{path.name} is damaged, or is not an LCDS model file.") from error


def _read(archive: zipfile.ZipFile, name: str) -> Model:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ModelFileError(f"{name} is too large to be an LCDS model file.")
    header = json.loads(archive.read("model.json"))
    if header["format"] != FORMAT:
        raise ValueError("another program's file")
    if header["format_version"] > FORMAT_VERSION:
        raise ModelFileError(f"{name} was made by a newer LCDS Workstation. Upgrade to use it.")
    arrays = {
        entry.removesuffix(".npy"): np.load(io.BytesIO(archive.read(entry)), allow_pickle=False)
        for entry in archive.namelist()
        if entry.endswith(".npy")
    }
    network = archive.read("network.onnx") if "network.onnx" in archive.namelist() else None
    card = Card.model_validate(header["card"])
    return Model(card, _rebuild(Ned, arrays, "ned"), network, frozenset(header["seen"]))


def _flatten(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Names each array in nested dataclasses by its path, such as ned/level_one/0/projected."""
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _flatten(getattr(value, field.name), f"{name}/{field.name}")
    elif isinstance(value, tuple):
        for number, item in enumerate(value):
            yield from _flatten(item, f"{name}/{number}")
    else:
        yield name, np.asarray(value)


def _rebuild(kind: Any, arrays: Mapping[str, Any], name: str) -> Any:
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(*(_rebuild(f.type, arrays, f"{name}/{f.name}") for f in dataclasses.fields(kind)))
    if typing.get_origin(kind) is tuple:
        item = typing.get_args(kind)[0]
        return tuple(_rebuild(item, arrays, f"{name}/{number}") for number in range(NETWORKS))
    return kind(arrays[name]) if kind in (float, bool) else arrays[name]
