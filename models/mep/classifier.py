"""A trained classifier of the second family: what it reads, and the formulas that vote."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from models.arrays import Floats
from models.card import Recipe
from models.mep.ensemble import Ensemble, Settings


class Descriptor(StrEnum):
    MEASUREMENTS = "measurements"  # the 14 of the nuclei, or a table's own columns
    MOMENTS = "moments"
    HOG = "hog"
    GRADIENT = "gradient"  # the three kernel descriptors
    COLOUR = "colour"
    SHAPE = "shape"

    @property
    def is_kernel(self) -> bool:
        return self in (Descriptor.GRADIENT, Descriptor.COLOUR, Descriptor.SHAPE)


class View(BaseModel):
    """How images become rows of features."""

    model_config = ConfigDict(frozen=True)

    descriptor: Descriptor
    recipe: Recipe
    small: bool = False  # cells and boxed regions, not whole images


@dataclass(frozen=True)
class Codebook:
    """What a kernel descriptor was fitted to. Solvers differ in the basis they give, so it is kept."""

    basis: Floats
    words: Floats
    whitening: Floats


class FormulaCard(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    version: int = 1
    settings: Settings
    view: View
    columns: tuple[str, ...] = ()  # the features' names, where they have any
    positive: tuple[str, ...]  # labels
    negative: tuple[str, ...]
    sources: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True, eq=False)
class FormulaModel:
    card: FormulaCard
    ensemble: Ensemble
    codebook: Codebook | None = None
    seen: frozenset[str] = frozenset()
