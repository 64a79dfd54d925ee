"""From an image to verdicts. Doubt never becomes normal."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Bools, Floats
from models.card import Card, Subject
from models.classes import CellClass, Outcome, Verdict
from models.model_file import Model
from models.ned import Judgement
from pipeline import cut_outs, field_rules, quality, unjudged
from pipeline.features import (
    WORKING_UM_PER_PX,
    Description,
    at_working_scale,
    describe,
    scale_used,
    working_image,
)
from pipeline.images import Rgb
from pipeline.measurements import measure
from pipeline.quality import Problem
from pipeline.reading.pyramid import Box
from pipeline.results import Analysis, Doubt
from pipeline.survey import Survey

HE = "H&E"
_FIELD_UM_PER_PX = WORKING_UM_PER_PX[Subject.FIELDS]
_MIN_NUCLEI = 3
_FINE_VIEW = 0.6
_LONE_NUCLEUS_UM2 = 25.0
_VIEW_STRIDE_PX = 16


def analyse(rgb: Rgb, model: Model, um_per_px: float | None, core: Box | None = None) -> Analysis:
    """Judges one image. Any thread may call this.

    A field of a slide comes with a margin. Its verdict and its nuclei are those of its `core`.
    """
    recipe = model.card.recipe
    scale = scale_used(recipe, um_per_px)
    assumed = recipe.scaled and not um_per_px
    if not quality.is_in_range(scale):
        finding = _declined(model, Problem.MAGNIFICATION)
    elif recipe.subject is Subject.CELLS:
        finding = _judge_cell(working_image(rgb, recipe, um_per_px), model)
    elif core:
        shares = np.reshape(core, (2, 2)) / rgb.shape[1::-1]
        finding = _judge_field(at_working_scale(rgb, recipe, um_per_px), model, shares)
    else:
        finding = _judge_field(working_image(rgb, recipe, um_per_px), model, np.array([[0, 0], [1, 1]]))
    if assumed and finding.verdict is Verdict.NORMAL:
        finding = replace(finding, verdict=Verdict.REVIEW, reason=Doubt.NO_SCALE)
    cells = finding.cells
    if assumed:  # sizes may be wrong, so no cell can be vouched for
        cells = _with_outcome(cells, cells.outcomes == Outcome.LEVEL_ONE_NORMAL, Outcome.UNFAMILIAR)
    analysis = Analysis(
        card=model.card,
        width=rgb.shape[1],
        height=rgb.shape[0],
        um_per_px=scale if recipe.scaled else None,
        scale_assumed=assumed,
        verdict=finding.verdict,
        cancer_type=field_rules.agreed_type(cells.type_tally())
        if finding.verdict is Verdict.CANCER
        else None,
        reason=finding.reason,
        labels=finding.found.labels,
        measurements=finding.found.measurements,
        cells=cells,
    )
    return analysis.only(_within(analysis.centres_px, np.reshape(core, (2, 2)))) if core else analysis


@dataclass(frozen=True)
class _Finding:
    found: Description
    cells: Judgement
    verdict: Verdict
    reason: Problem | Doubt | None = None


def _declined(model: Model, problem: Problem) -> _Finding:
    labels = np.zeros((1, 1), np.int32)
    features = np.empty((0, len(model.ned.familiarity.spread)))
    nothing = Description(
        labels, measure(np.zeros((1, 1, 3), np.uint8), labels, 1.0), features, np.empty(0, bool)
    )
    return _Finding(nothing, model.ned.judge(features), Verdict.UNASSESSABLE, problem)


def _judge_cell(working: Rgb, model: Model) -> _Finding:
    if not cut_outs.is_cut_out_cell(working):
        return _declined(model, Problem.NOT_ONE_CELL)
    found = describe(working, model.card.recipe, model.network)
    if not len(found.features):
        return _declined(model, Problem.NO_VIABLE_NUCLEI)
    cells = model.ned.judge(found.features, _clearable(found, model.card))
    verdict = Outcome(cells.outcomes[0]).verdict
    if verdict is Verdict.NORMAL and cut_outs.may_hold_several_cells(working):
        doubted = _with_outcome(cells, np.ones(1, bool), Outcome.UNFAMILIAR)
        return _Finding(found, doubted, Verdict.REVIEW, Doubt.SEVERAL_CELLS)
    return _Finding(found, cells, verdict, Doubt.CELLS_TO_REVIEW if verdict is Verdict.REVIEW else None)


def _judge_field(working: Rgb, model: Model, core: Floats) -> _Finding:
    """`core` has the top left and bottom right corners, as shares of the width and height."""
    survey = Survey.of(working, _FIELD_UM_PER_PX)
    core_area = np.zeros_like(survey.stained)
    core_area[_box_of(core, core_area.shape).slices] = True
    if quality.is_blank(survey, core_area):
        return _declined(model, Problem.BLANK)
    only_specks = quality.has_only_specks(survey, core_area)
    if not only_specks and (problem := quality.light_problem(survey, expects_he=model.card.stain == HE)):
        return _declined(model, problem)
    found = describe(working, model.card.recipe, model.network)
    measured = found.measurements
    judged = model.ned.judge(found.features, _clearable(found, model.card))
    in_core = found.labels[_box_of(core, working.shape).slices]
    own = np.bincount(in_core.ravel(), minlength=len(measured) + 1)[1:] > 0
    cleared = judged.outcomes == Outcome.LEVEL_ONE_NORMAL
    if only_specks:
        if (own & ~cleared & (measured["area"] >= _LONE_NUCLEUS_UM2)).any():
            return _Finding(found, judged, Verdict.REVIEW, Doubt.CELLS_TO_REVIEW)
        return _declined(model, Problem.BLANK)
    if problem := _view_problem(working, found, survey, model.card):
        unjudged_cells = _with_outcome(judged, np.ones(len(measured), bool), Outcome.UNASSESSABLE)
        return _Finding(found, unjudged_cells, Verdict.UNASSESSABLE, problem)
    cells = _with_outcome(judged, measured.cut_off, Outcome.UNASSESSABLE)
    cancer = cells.outcomes == Outcome.CANCER
    cluster = field_rules.cancer_cluster(
        measured.centres_px * _FIELD_UM_PER_PX, measured["area"], cancer, own
    )
    if cluster >= model.card.cancer_cluster:
        return _Finding(found, cells, Verdict.CANCER)
    assessed = np.count_nonzero(cells.outcomes != Outcome.UNASSESSABLE)
    if assessed < _MIN_NUCLEI or field_rules.is_lifeless(survey, found.labels, _FIELD_UM_PER_PX):
        cells = _with_outcome(cells, cleared, Outcome.UNASSESSABLE)
        return _Finding(found, cells, Verdict.UNASSESSABLE, Problem.NO_VIABLE_NUCLEI)
    if cancer[own].any():
        doubt: Doubt | None = Doubt.FEW_CANCER_CELLS
    elif not (cleared | measured.cut_off)[own].all():
        doubt = Doubt.CELLS_TO_REVIEW
    elif not cleared[own].all():
        doubt = Doubt.CUT_OFF_CELL
    else:
        areas = _unjudged_areas(working, found, survey, model.card)
        doubt = next((reason for reason, area in areas if (area & core_area).any()), None)
    return _Finding(found, cells, Verdict.REVIEW if doubt else Verdict.NORMAL, doubt)


def _unjudged_areas(
    working: Rgb, found: Description, survey: Survey, card: Card
) -> Iterator[tuple[Doubt, Bools]]:
    yield Doubt.HIDDEN_AREA, unjudged.hidden(survey, found.labels)
    yield Doubt.MISSED_NUCLEI, unjudged.missed_nuclei(survey, working, found.labels, _FIELD_UM_PER_PX)
    yield Doubt.BARREN_AREA, unjudged.barren(survey, found.labels)
    yield Doubt.POOR_AREA, unjudged.blurred(survey, working, _FIELD_UM_PER_PX)
    if found.view is not None:
        view = _opinion_of_view(found.view, card)
        yield Doubt.POOR_VIEW, survey.tissue & (quality.view_chances(view, survey)[0] < _FINE_VIEW)
        yield Doubt.POOR_AREA, unjudged.poorly_seen(survey, view[0], _VIEW_STRIDE_PX * _FIELD_UM_PER_PX)


def _view_problem(working: Rgb, found: Description, survey: Survey, card: Card) -> Problem | None:
    if found.view is not None:
        return quality.view_problem(_opinion_of_view(found.view, card), survey)
    return Problem.BLURRED if quality.is_blurred(working, _FIELD_UM_PER_PX) else None


def _opinion_of_view(view: Floats, card: Card) -> Floats:
    """A model that works in pixels has no right magnification, so any counts as fine."""
    if card.recipe.scaled:
        return view
    return np.stack([view[0] + view[2] + view[3], view[1], *np.zeros_like(view[2:4]), *view[4:]])


def _within(points: Floats, corners: Floats) -> Bools:
    return np.asarray(((points >= corners[0]) & (points <= corners[1])).all(axis=1))


def _box_of(core: Floats, shape: tuple[int, ...]) -> Box:
    (left, top), (right, bottom) = core * shape[1::-1]
    return Box(int(left), int(top), math.ceil(right), math.ceil(bottom))


def _clearable(found: Description, card: Card) -> Bools:
    """Small cell carcinoma must not pass for lymphocytes. The tissue network has never seen it."""
    knows_it = CellClass.SMALL_CELL in card.classes and found.malignancy is None
    clearable = ~found.may_be_small_cell | knows_it
    return (
        clearable & ~card.second_reader.doubts(found.measurements.values) if card.second_reader else clearable
    )


def _with_outcome(cells: Judgement, which: Bools, outcome: Outcome) -> Judgement:
    return replace(cells, outcomes=np.where(which, outcome, cells.outcomes))
