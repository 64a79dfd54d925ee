"""Chooses file names, so that an export replaces nothing unasked."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

_LONGEST_STEM_BYTES = 200


def safe_stem(text: str) -> str:
    """Someone's text as a file name on any system."""
    return "".join(c if c.isalnum() else "-" for c in text[:50])


class Names:
    def __init__(self, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
        """Even with `overwrite`, an input or an earlier file of the same run is never replaced."""
        self._overwrite = overwrite
        self._taken = {_key(path) for path in inputs}

    def claim(self, folder: Path, stem: str, suffixes: Sequence[str]) -> Path:
        """The first of stem, stem-2, stem-3... that is free with every one of the suffixes."""
        while len(stem.encode(errors="replace")) > _LONGEST_STEM_BYTES:
            stem = stem[:-1]
        stems = (folder / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
        free = next(s for s in stems if all(self._is_free(Path(f"{s}{suffix}")) for suffix in suffixes))
        self._taken.update(_key(Path(f"{free}{suffix}")) for suffix in suffixes)
        return free

    def _is_free(self, path: Path) -> bool:
        return _key(path) not in self._taken and (self._overwrite or not path.exists())


def _key(path: Path) -> str:
    return str(path.resolve()).casefold()
