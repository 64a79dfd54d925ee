"""From an image to verdicts. Doubt never becomes normal."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Bools
from models.card import Card, Subject
from models.classes import CellClass, Outcome, Verdict
from models.model_file import Model
from models.ned import Judgement
from pipeline import field_rules, quality
from pipeline.features import WORKING_UM_PER_PX, Description, describe, scale_used, working_image
from pipeline.images import Rgb
from pipeline.measurements import measure
from pipeline.quality import Problem, Survey
from pipeline.results import Analysis, Doubt

HE = "H&E"
_FIELD_UM_PER_PX = WORKING_UM_PER_PX[Subject.FIELDS]
_MIN_NUCLEI = 3
_FINE_VIEW = 0.6


def analyse(rgb: Rgb, model: Model, um_per_px: float | None) -> Analysis:
    """Judges one image. Any thread may call this."""
    recipe = model.card.recipe
    scale = scale_used(recipe, um_per_px)
    assumed = recipe.scaled and not um_per_px
    if not quality.is_in_range(scale):
        finding = _declined(model, Problem.MAGNIFICATION)
    elif recipe.subject is Subject.CELLS:
        finding = _judge_cell(working_image(rgb, recipe, um_per_px), model)
    else:
        finding = _judge_field(working_image(rgb, recipe, um_per_px), model)
    if assumed and finding.verdict is Verdict.NORMAL:
        finding = replace(finding, verdict=Verdict.REVIEW, reason=Doubt.NO_SCALE)
    cells = finding.cells
    if assumed:  # sizes may be wrong, so no cell can be vouched for
        cells = _with_outcome(cells, cells.outcomes == Outcome.LEVEL_ONE_NORMAL, Outcome.UNFAMILIAR)
    return Analysis(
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
    if not quality.is_cut_out_cell(working):
        return _declined(model, Problem.NOT_ONE_CELL)
    found = describe(working, model.card.recipe, model.network)
    if not len(found.features):
        return _declined(model, Problem.NO_VIABLE_NUCLEI)
    cells = model.ned.judge(found.features, _clearable(found, model.card))
    verdict = Outcome(cells.outcomes[0]).verdict
    return _Finding(found, cells, verdict, Doubt.CELLS_TO_REVIEW if verdict is Verdict.REVIEW else None)


def _judge_field(working: Rgb, model: Model) -> _Finding:
    survey = Survey.of(working, _FIELD_UM_PER_PX)
    if problem := survey.problem(expects_he=model.card.stain == HE):
        return _declined(model, problem)
    found = describe(working, model.card.recipe, model.network)
    centres_um = found.measurements.centres_px * _FIELD_UM_PER_PX
    judged = model.ned.judge(found.features, _clearable(found, model.card))
    if problem := _view_problem(working, found, survey):
        unjudged = _with_outcome(judged, np.ones(len(centres_um), bool), Outcome.UNASSESSABLE)
        return _Finding(found, unjudged, Verdict.UNASSESSABLE, problem)
    cleared = judged.outcomes == Outcome.LEVEL_ONE_NORMAL
    cells = _with_outcome(judged, found.measurements.cut_off, Outcome.UNASSESSABLE)
    cluster = field_rules.cancer_cluster(
        centres_um, found.measurements["area"], cells.outcomes == Outcome.CANCER
    )
    if cluster >= model.card.cancer_cluster:
        return _Finding(found, cells, Verdict.CANCER)
    assessed = np.count_nonzero(cells.outcomes != Outcome.UNASSESSABLE)
    if assessed < _MIN_NUCLEI or field_rules.is_lifeless(survey, found.labels, centres_um, _FIELD_UM_PER_PX):
        cells = _with_outcome(cells, cleared, Outcome.UNASSESSABLE)
        return _Finding(found, cells, Verdict.UNASSESSABLE, Problem.NO_VIABLE_NUCLEI)
    if (cells.outcomes == Outcome.CANCER).any():
        doubt = Doubt.FEW_CANCER_CELLS
    elif not (cleared | found.measurements.cut_off).all():
        doubt = Doubt.CELLS_TO_REVIEW
    elif not cleared.all():
        doubt = Doubt.CUT_OFF_CELL
    elif field_rules.has_missed_nuclei(working, found.labels, _FIELD_UM_PER_PX):
        doubt = Doubt.MISSED_NUCLEI
    elif field_rules.has_barren_area(survey, centres_um):
        doubt = Doubt.BARREN_AREA
    elif found.view is not None and quality.view_chances(found.view, survey)[0] < _FINE_VIEW:
        doubt = Doubt.POOR_VIEW
    else:
        return _Finding(found, cells, Verdict.NORMAL)
    return _Finding(found, cells, Verdict.REVIEW, doubt)


def _view_problem(working: Rgb, found: Description, survey: Survey) -> Problem | None:
    if found.view is not None:
        return quality.view_problem(found.view, survey)
    return Problem.BLURRED if quality.is_blurred(working, _FIELD_UM_PER_PX) else None


def _clearable(found: Description, card: Card) -> Bools:
    """Small cell carcinoma must not pass for lymphocytes. The tissue network has never seen it."""
    knows_it = CellClass.SMALL_CELL in card.classes and found.malignancy is None
    clearable = ~found.may_be_small_cell | knows_it
    return (
        clearable & ~card.second_reader.doubts(found.measurements.values) if card.second_reader else clearable
    )


def _with_outcome(cells: Judgement, which: Bools, outcome: Outcome) -> Judgement:
    return replace(cells, outcomes=np.where(which, outcome, cells.outcomes))
