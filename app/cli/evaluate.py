"""lcds evaluate"""

import json
from pathlib import Path
from typing import Any

from app.cli.console import print_table, with_progress
from models.errors import InputError
from models.evaluation import Trial, error_rates
from pipeline.catalog import load_model
from pipeline.datasets import read_data_set
from pipeline.evaluate import Evaluation, evaluate

_MEASURES = {
    "cancers_cleared": "Cancers cleared at level one",
    "normals_cleared": "Normals cleared at level one",
    "err": "Err: class wrong",
    "err_fn": "Err_fn: cancer not called cancer",
    "err_fp": "Err_fp: normal called cancer",
}


def run(data: Path, model_name: str, um_per_px: float | None, *, as_json: bool) -> None:
    model = load_model(model_name)
    items = [item for item in read_data_set(data, um_per_px) if item.label]
    if not items:
        raise InputError("Evaluation needs images that are labelled as a whole.")
    result = evaluate(with_progress(items, "Evaluating"), model)
    seen = len(result.trials) - len(result.unseen)
    if as_json:
        extra = {"seen_in_training": seen, "unseen": _figures(result.unseen), "calls": result.calls}
        print(json.dumps({"model": model.card.title} | _figures(result.trials) | extra))
        return
    print(f"Model {model.card.title}.", *model.card.limits, end="\n\n")
    _print_calls(result)
    columns = {"all images (count; 95% interval)": result.trials} | (
        {"images new to the model": result.unseen} if seen else {}
    )
    rates = [error_rates(trials) for trials in columns.values()]
    print_table(
        ("", *columns), [(title, *(str(rate[key]) for rate in rates)) for key, title in _MEASURES.items()]
    )
    if seen:
        print(f"\nThe model learned from {seen:,} of these images, which flatters the first column.")
    if others := len(items) - len(result.trials):
        print(
            f"\n{others:,} images have labels that are not classes. They are tallied above, but not scored."
        )


def _figures(trials: list[Trial]) -> dict[str, Any]:
    rates = error_rates(trials)
    counts = {key: {"count": r.count, "total": r.total, "interval": r.interval} for key, r in rates.items()}
    return {"images": len(trials)} | {key: rate.fraction for key, rate in rates.items()} | {"counts": counts}


def _print_calls(result: Evaluation) -> None:
    calls = sorted({call for tally in result.calls.values() for call in tally})
    titles = ["cancer, type open" if call == "cancer" else call for call in calls]
    print_table(
        ("label \\ call", *titles),
        [(label, *(tally[c] for c in calls)) for label, tally in sorted(result.calls.items())],
    )
    print()
