import pytest

from app.practice.drawing import draw_field
from models.classes import CellClass
from pipeline.images import encode_image


@pytest.fixture(scope="module")
def class_folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("classes")
    for name, kind in {"Benign": CellClass.NORMAL, "Large-cell carcinoma": CellClass.LARGE_CELL}.items():
        (root / name).mkdir()
        for seed in range(1, 5):
            (root / name / f"{seed}.png").write_bytes(encode_image(draw_field(kind, seed=seed).rgb, ".png"))
    return root


@pytest.mark.parametrize("features", ["paper", "learned"])
def test_a_trained_model_is_the_same_each_time_and_judges_new_fields(
    lcds, class_folders, folder, tmp_path, features
):
    options = "--features", features, "--um-per-px", "0.4"
    for place in "ab":
        assert (
            "images of fields"
            in lcds("train", class_folders, "--out", tmp_path / place / "own.lcds", *options).out
        )
    model = tmp_path / "a" / "own.lcds"
    assert model.read_bytes() == (tmp_path / "b" / "own.lcds").read_bytes()
    [line] = lcds(
        "analyze", folder / "large_cell.png", "--model", model, "--um-per-px", "0.4", "--json"
    ).lines
    assert (line["verdict"], line["type"], line["model"]) == ("cancer", "large_cell", "own 1")
    [figures] = lcds("evaluate", class_folders, "--model", model, "--um-per-px", "0.4", "--json").lines
    assert (figures["images"], figures["seen_in_training"], figures["cancers_cleared"]) == (8, 8, 0)


def test_a_label_that_is_no_class_is_named(lcds, folder, tmp_path):
    (folder / "index.csv").write_text("file,label\nnormal.png,normal\nsquamous.png,SCC\n")
    run = lcds("train", folder, "--out", tmp_path / "own.lcds")
    assert (run.code, "“SCC” is not a class" in run.err) == (2, True)


def test_evaluation_prints_counts_and_intervals(lcds, folder):
    (folder / "index.csv").write_text(
        "File;Label\nnormal.png;normal\nsquamous.png;squamous\nsmall_cell.png;large\n"
    )
    out = lcds("evaluate", folder, "--model", "practice", "--um-per-px", "0.4").out
    assert "33.3% (1 of 3; 6.1% to 79.2%)" in out
