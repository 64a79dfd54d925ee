"""Adds a file's fields up to one verdict, and keeps the most suspicious of them."""

from collections import Counter

import numpy as np

from models.classes import CellClass, Outcome, Verdict
from pipeline.batch import Judged
from pipeline.field_rules import agreed_type
from pipeline.quality import Problem
from pipeline.summary import Summary

KEPT = 10
CONCERN = (Verdict.UNASSESSABLE, Verdict.NORMAL, Verdict.REVIEW, Verdict.CANCER)
_PART_UNSEEN = "Some of its fields could not be assessed."


class Tally:
    def __init__(self) -> None:
        self.most_suspicious: list[Judged] = []
        self.fields: Counter[Verdict] = Counter()  # bare glass is no field
        self._cells: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._types = np.zeros(len(CellClass), np.int64)
        self._tissue_unseen = False

    def add(self, judged: Judged) -> None:
        analysis, summary = judged.analysis, Summary.of(judged.analysis)
        is_glass = analysis.reason is Problem.BLANK
        kept = [field for field in self.most_suspicious if field.analysis.reason is not Problem.BLANK]
        if not (is_glass and kept):
            self.most_suspicious = sorted([*kept, judged], key=_concern, reverse=True)[:KEPT]
        if not is_glass:
            self.fields[analysis.verdict] += 1
        self._cells.update(summary.cells)
        self._reasons.update(summary.review_reasons)
        if analysis.verdict is Verdict.CANCER:
            self._types += analysis.cells.type_tally()
        self._tissue_unseen |= isinstance(analysis.reason, Problem) and not is_glass

    @property
    def summary(self) -> Summary:
        """That of the most suspicious field, with the counts of all. Unseen tissue is never cleared."""
        worst = Summary.of(self.most_suspicious[0].analysis)
        kind = agreed_type(self._types)
        changes = {
            "cells": dict(self._cells),
            "review_reasons": dict(self._reasons),
            "type": kind.key if kind else None,
        }
        if worst.verdict is Verdict.NORMAL and self._tissue_unseen:
            changes |= {"verdict": Verdict.REVIEW, "reason": _PART_UNSEEN, "reason_code": "part_unseen"}
        return worst.model_copy(update=changes)


def _concern(judged: Judged) -> tuple[int, int, int]:
    analysis = judged.analysis
    uncleared = len(analysis.measurements) - analysis.count(Outcome.LEVEL_ONE_NORMAL)
    return (
        CONCERN.index(analysis.verdict),
        analysis.count(Outcome.CANCER),
        uncleared,
    )
