"""Finds a model by its shipped name or its path."""

from functools import cache
from pathlib import Path

from models.card import Subject
from models.errors import ModelFileError
from models.model_file import Model, read_model
from resources import MODELS

SUFFIX = ".lcds"
DEFAULTS = {Subject.FIELDS: "lung-he", Subject.CELLS: "lung-lavage"}
DEFAULT = DEFAULTS[Subject.FIELDS]
PRACTICE = "practice"


def shipped_names() -> list[str]:
    return sorted(file.stem for file in MODELS.glob(f"*{SUFFIX}"))


def load_model(name_or_path: str) -> Model:
    if name_or_path in shipped_names():
        return _shipped(name_or_path)
    if not Path(name_or_path).is_file():
        names = ", ".join(shipped_names())
        raise ModelFileError(f"There is no model {name_or_path}. Give a model file, or one of: {names}.")
    return read_model(Path(name_or_path))


@cache
def _shipped(name: str) -> Model:
    return read_model(MODELS / f"{name}{SUFFIX}")
