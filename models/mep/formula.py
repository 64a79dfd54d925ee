"""An evolved formula: data that can be stored, worked out on new rows, and read."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from models.arrays import Floats

OPERATORS = ("+", "−", "×", "÷")
_LIMIT, _SMALLEST_DIVISOR = np.float32(1e12), np.float32(1e-6)


def operate(operator: int, a: Any, b: Any) -> Any:
    """For arrays and, compiled, for single numbers. Dividing by next to nothing gives 1."""
    if operator == 0:
        return a + b
    if operator == 1:
        return a - b
    if operator == 2:
        result = a * b
    else:
        unsafe = np.float32(1) * (np.abs(b) < _SMALLEST_DIVISOR)
        result = (a - a * unsafe + unsafe) / (b - b * unsafe + unsafe)
    return np.minimum(np.maximum(result, -_LIMIT), _LIMIT)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Feature(_Frozen):
    """A column of the data, in standard deviations from its training mean."""

    column: int
    mean: float
    spread: float


class Operation(_Frozen):
    operator: int  # an index of OPERATORS
    left: int  # indices of earlier steps
    right: int


class Formula(_Frozen):
    steps: tuple[Feature | Operation | float, ...]  # the last gives the formula's value

    @model_validator(mode="after")
    def _looks_only_back(self) -> Self:
        for at, step in enumerate(self.steps):
            if isinstance(step, Operation) and not (
                0 <= min(step.left, step.right) <= max(step.left, step.right) < at
                and 0 <= step.operator < len(OPERATORS)
            ):
                raise ValueError("A step of the formula is not valid.")
        return self

    @property
    def columns(self) -> list[int]:
        return sorted({step.column for step in self.steps if isinstance(step, Feature)})

    def values(self, x: Floats) -> Floats:
        """Reads only the columns of x (rows, features) that the formula uses."""
        values: list[Floats] = []
        for step in self.steps:
            if isinstance(step, Feature):
                values.append(standardised(x[:, step.column], step.mean, step.spread))
            elif isinstance(step, Operation):
                values.append(operate(step.operator, values[step.left], values[step.right]))
            else:
                values.append(np.full(len(x), step, np.float32))
        return values[-1]

    def text(self, names: Sequence[str] = ()) -> str:
        """With only the brackets that it needs. A feature with no name is x and its column."""
        parts: list[tuple[str, int]] = []  # each with how tightly it binds
        for step in self.steps:
            if isinstance(step, Feature):
                parts.append((names[step.column] if names else f"x{step.column}", 2))
            elif isinstance(step, Operation):
                (left, a), (right, b), binding = parts[step.left], parts[step.right], step.operator // 2
                left = f"({left})" if a < binding else left
                right = f"({right})" if b < binding + step.operator % 2 else right
                parts.append((f"{left} {OPERATORS[step.operator]} {right}", binding))
            else:
                parts.append((f"{step:.2f}" if step >= 0 else f"(−{-step:.2f})", 2))
        return parts[-1][0]


def standardised(x: Floats, mean: Floats | float, spread: Floats | float) -> Floats:
    scaled = (x.astype(np.float32) - np.float32(mean)) / np.float32(spread)
    return np.asarray(scaled.clip(-_LIMIT, _LIMIT))
