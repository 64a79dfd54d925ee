"""Guards on the public data. docs/accuracy.md has the measured figures."""

from dataclasses import replace

import pytest

from models.classes import Verdict
from pipeline.analysis import analyse
from pipeline.catalog import load_model
from pipeline.datasets import read_data_set
from pipeline.evaluate import confusion, evaluate
from pipeline.images import resized
from pipeline.quality import Problem
from pipeline.reading.files import read_image
from pipeline.train import Plan, train_on_images


def test_another_laboratorys_tumour_is_called_and_nothing_of_it_is_cleared(data):
    calls = confusion(evaluate(read_data_set(data / "lung-needle-biopsy"), load_model("lung-he")))
    assert not any(tally["normal"] for label, tally in calls.items() if label != "stroma")
    assert calls["squamous"]["review"] + calls["squamous"]["unassessable"] <= 1


def test_the_papers_pipeline_clears_none_of_it_either(data):
    items = [item for item in read_data_set(data / "lung-needle-biopsy") if item.label == "squamous"]
    assert not confusion(evaluate(items[::4], load_model("lung-he-paper")))["squamous"]["normal"]


@pytest.mark.parametrize("factor", [0.25, 4])
def test_a_wrong_magnification_is_noticed_whatever_scale_is_stated(data, factor):
    rgb = read_data_set(data / "lung-needle-biopsy")[1].read()
    analysis = analyse(resized(rgb, factor)[:1200, :1600].copy(), load_model("lung-he"), 0.263)
    assert analysis.reason is Problem.MAGNIFICATION


@pytest.mark.parametrize("name", ["Landscape_6.jpg", "Fluorescence_example.tif"])
def test_other_pictures_are_unassessable(data, name):
    assert (
        analyse(read_image(data / "formats" / name), load_model("lung-he"), 0.25).verdict
        is Verdict.UNASSESSABLE
    )


def test_a_model_trained_without_a_scale_judges_its_own_images(data):
    fields = read_data_set(data / "lung-he-fields")[::24]
    items = [replace(item, um_per_px=None, split="") for item in fields]
    answers = evaluate(items, train_on_images(items, Plan("own")).model)
    assert Verdict.UNASSESSABLE not in [answer.verdict for answer in answers]
