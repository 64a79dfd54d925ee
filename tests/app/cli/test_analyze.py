import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.app.reading import page_texts

PRACTICE = ("--model", "practice", "--um-per-px", "0.4")


def test_json_has_a_line_for_each_image_and_a_bad_file_stops_nothing(lcds, folder):
    (folder / "broken.PNG").write_bytes((folder / "normal.png").read_bytes()[:5000])
    (folder / ".hidden.png").touch()
    (folder / "notes.txt").touch()
    run = lcds("analyze", folder, folder / "absent.jpg", *PRACTICE, "--json")
    lines = {Path(line["file"]).stem: line for line in run.lines}
    assert (run.code, len(lines)) == (1, 7)
    assert set(lines["broken"]) == set(lines["absent"]) == {"file", "error"}
    assert lines["normal"]["verdict"] == "normal"
    squamous = lines["squamous"]
    assert (squamous["verdict"], squamous["type"], squamous["reason"]) == ("cancer", "squamous", None)
    assert (squamous["um_per_px"], squamous["model"]) == (0.4, "practice 1")
    assert set(squamous["cells"]) == {"normal", "review", "cancer", "unassessable"}
    assert set(squamous["review_reasons"]) == {"level_two_normal", "tie", "unfamiliar"}
    assert sum(squamous["review_reasons"].values()) == squamous["cells"]["review"]


def test_the_table_says_when_the_scale_was_assumed(lcds, folder):
    run = lcds("analyze", folder / "normal.png")
    assert run.code == 0
    assert "assumed" in run.out
    assert "no small cell carcinoma" in run.out


def test_masks_number_each_nucleus_and_never_collide(lcds, folder, tmp_path):
    twin = Path(shutil.copy(folder / "squamous.png", tmp_path / "normal.png"))
    run = lcds("analyze", folder / "normal.png", twin, *PRACTICE, "--json", "--masks", tmp_path / "masks")
    for line, name in zip(run.lines, ["normal.png", "normal-2.png"], strict=True):
        with Image.open(tmp_path / "masks" / name) as mask:
            assert (mask.mode, mask.size) == ("I;16", (800, 600))
            assert len(np.unique(mask)) - 1 == sum(line["cells"].values())


def test_a_report_needs_no_display(folder, tmp_path):
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "app", "analyze", folder, *PRACTICE, "--report", tmp_path / "r.pdf"]
    subprocess.run(command, env=bare, check=True, capture_output=True)
    text = " ".join(page_texts(tmp_path / "r.pdf"))
    assert all(part in text for part in ("large_cell.png", "Software suggestions only", "SYNTHETIC"))


@pytest.mark.parametrize(
    "wrong",
    [("--um-per-px", "0"), ("--um-per-px", "nan"), ("--model", "absent"), ("--report", "r.png"), ("--what",)],
)
def test_wrong_use_exits_with_two(lcds, folder, wrong):
    run = lcds("analyze", folder, *wrong)
    assert (run.code, run.out) == (2, "")
    assert "Error" in run.err


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("app.cli.main", {"numpy", "PySide6", "sqlalchemy"}),
        ("app.cli.analyze", {"scipy", "PySide6", "sqlalchemy"}),
        ("app.gui.start", {"scipy", "sklearn", "numba"}),
    ],
)
def test_starting_imports_nothing_heavy_that_it_can_do_without(module, heavy):
    probe = f"import sys, {module}; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
