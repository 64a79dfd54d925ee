"""Scores a model on labelled images."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from models.classes import Verdict
from models.evaluation import Trial
from models.model_file import Model
from pipeline.analysis import analyse
from pipeline.datasets import Item, digest


@dataclass
class Evaluation:
    trials: list[Trial] = field(default_factory=list)  # images whose label is a class
    unseen: list[Trial] = field(default_factory=list)  # those of them that the model never met
    calls: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by label


def evaluate(items: Iterable[Item], model: Model) -> Evaluation:
    """Images with another label, such as stroma, are tallied in `calls` and not scored."""
    result = Evaluation()
    for item in items:
        rgb = item.read()
        analysis = analyse(rgb, model, item.um_per_px)
        call = analysis.cancer_type.key if analysis.cancer_type else analysis.verdict.value
        result.calls[item.label.casefold() if item.kind is None else item.kind.key][call] += 1
        if item.kind is not None:
            result.trials.append(Trial(item.kind, Verdict(analysis.verdict), analysis.cancer_type))
            if digest(rgb) not in model.seen:
                result.unseen.append(result.trials[-1])
    return result
