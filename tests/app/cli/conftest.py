import json
import sys
from typing import NamedTuple

import pytest

from app.cli.main import main
from pipeline.images import encode_image


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def lcds(monkeypatch, capfd, qapp):
    """Runs the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lcds", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Run(stopped.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def folder(tmp_path, drawn):
    """One drawn field of each class, named after it."""
    folder = tmp_path / "Biopsie née"
    folder.mkdir()
    for kind, drawing in drawn.items():
        (folder / f"{kind.key}.png").write_bytes(encode_image(drawing.rgb, ".png"))
    return folder
