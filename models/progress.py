"""How long work reports its progress. Whoever listens may raise, to cancel it."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, steps: Sequence[T], doing: str, /) -> Iterable[T]: ...


def quietly(steps: Sequence[T], _doing: str, /) -> Iterable[T]:
    return steps
