"""Measures the shipped models, and rewrites docs/accuracy.md: python -m benchmarks.accuracy [TABLE...]"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import changes
from benchmarks.outline_scores import aggregated_jaccard, panoptic_quality
from benchmarks.pages import Table, run
from models.classes import CellClass, Outcome, Verdict, class_named
from models.evaluation import RATE_TITLES, Rate, Trial, error_rates
from pipeline.analysis import analyse
from pipeline.catalog import load_model
from pipeline.images import Rgb
from pipeline.measurements import measure
from pipeline.reading.files import read_image
from pipeline.results import Analysis
from training.sources import read_rows, rows

Row = dict[str, str]
Call = tuple[Verdict, CellClass | None]
FIELD_MODELS = ("lung-he", "lung-he-paper", "colour only")


def picture(row: Row) -> Rgb:
    return read_image(Path(row["file"]))


def analysed(row: Row, model: str = "lung-he", rgb: Rgb | None = None) -> Analysis:
    scale = float(row["um_per_px"]) if "um_per_px" in row else None
    return analyse(picture(row) if rgb is None else rgb, load_model(model), scale)


def colours(row: Row) -> list[float]:
    pixels = picture(row)[::4, ::4].reshape(-1, 3)
    return [*pixels.mean(axis=0), *pixels.std(axis=0)]


@cache
def colour_baseline() -> Callable[[Row], CellClass]:
    table = rows("lung-he-fields", "train", "calibration")
    fitted = make_pipeline(StandardScaler(), LogisticRegression(C=100, max_iter=2000))
    fitted.fit(list(map(colours, table)), [class_named(row["label"]) for row in table])
    return lambda row: CellClass(fitted.predict([colours(row)])[0])


def call(row: Row, model: str) -> Call:
    if model == "colour only":
        kind = colour_baseline()(row)
        return (Verdict.CANCER, kind) if kind else (Verdict.NORMAL, None)
    analysis = analysed(row, model)
    return analysis.verdict, analysis.cancer_type


def rate_table(data: str, models: tuple[str, ...]) -> Table:
    table = rows(data, "test")
    trials = (
        [Trial(CellClass[row["label"].upper()], *call(row, model)) for row in table] for model in models
    )
    rates = list(map(error_rates, trials))
    return [("", *models), *((title, *(rate[key] for rate in rates)) for key, title in RATE_TITLES.items())]


def fields() -> Table:
    return rate_table("lung-he-fields", FIELD_MODELS)


def lavage() -> Table:
    return rate_table("lung-lavage-cells", ("lung-lavage",))


def needle() -> Table:
    table = rows("lung-needle-biopsy")
    calls = {model: [(row["label"], *call(row, model)) for row in table] for model in FIELD_MODELS}
    questions: dict[str, tuple[set[str], Verdict | CellClass]] = {
        "tumour cleared": ({"squamous"}, Verdict.NORMAL),
        "tumour called cancer": ({"squamous"}, Verdict.CANCER),
        "tumour typed squamous": ({"squamous"}, CellClass.SQUAMOUS),
        "stroma or necrosis called cancer": ({"stroma", "necrosis"}, Verdict.CANCER),
        "necrosis cleared": ({"necrosis"}, Verdict.NORMAL),
    }
    return [
        ("", *FIELD_MODELS),
        *(
            (title, *(Rate.of(answer in c[1:] for c in made if c[0] in labels) for made in calls.values()))
            for title, (labels, answer) in questions.items()
        ),
    ]


def nuclei() -> Table:
    kinds: dict[str, dict[int, str]] = defaultdict(dict)
    for row in read_rows("nuclei-consep", "nuclei.csv"):
        kinds[Path(row["file"]).name][int(row["nucleus"])] = row["kind"]
    met: Counter[tuple[bool, Outcome | None]] = Counter()  # by malignancy and outcome
    invented = 0
    for row in rows("nuclei-consep", "test"):
        analysis = analysed(row)
        truth = np.asarray(Image.open(row["mask"]), np.int32)
        centres = measure(picture(row), truth, 1.0).centres_px
        outcomes = analysis.cells.outcomes
        for number, kind in kinds[Path(row["file"]).name].items():
            cell = analysis.cell_at(*centres[number - 1])
            met[kind == "malignant", None if cell is None else Outcome(outcomes[cell])] += 1
        touching = np.isin(np.arange(len(outcomes)) + 1, analysis.mask()[truth > 0])
        invented += np.count_nonzero((outcomes == Outcome.CANCER) & ~touching)

    def share(malignant: bool, outcome: Outcome | None) -> Rate:
        return Rate(met[malignant, outcome], sum(n for (kind, _), n in met.items() if kind == malignant))

    hits, alarms = share(True, Outcome.CANCER), share(False, Outcome.CANCER)
    outlined = hits.total - met[True, None]
    return [
        ("", "lung-he"),
        ("malignant nuclei cleared", share(True, Outcome.LEVEL_ONE_NORMAL)),
        ("other nuclei cleared", share(False, Outcome.LEVEL_ONE_NORMAL)),
        ("malignant nuclei called cancer", hits),
        ("malignant nuclei with no outline", share(True, None)),
        ("other nuclei called cancer", alarms),
        ("F1", f"{2 * hits.count / (hits.total + hits.count + alarms.count + invented):.3f}"),
        (
            "F1 among nuclei both outlined and true",
            f"{2 * hits.count / (outlined + hits.count + alarms.count):.3f}",
        ),
    ]


def outlines() -> Table:
    table: Table = [("", "AJI", "PQ", "lung cancers cleared", "lung cancers called cancer")]
    for model in FIELD_MODELS[:2]:
        scores, lung = [], []
        for row in rows("nuclei-monuseg"):
            analysis = analysed(row, model)
            truth = np.asarray(Image.open(row["mask"]), np.int32)
            scores.append([score(truth, analysis.mask()) for score in (aggregated_jaccard, panoptic_quality)])
            lung += [analysis.verdict] * bool(row["lung_diagnosis"])
        means = np.mean(scores, axis=0)
        errors = 2.16 * np.std(scores, axis=0, ddof=1) / len(scores) ** 0.5
        counts = (f"{lung.count(verdict)} of {len(lung)}" for verdict in (Verdict.NORMAL, Verdict.CANCER))
        table.append((model, *(f"{m:.3f} ± {e:.3f}" for m, e in zip(means, errors, strict=True)), *counts))
    return table


def held_out_fields() -> list[Row]:
    return rows("lung-he-fields", "test") + rows("lung-needle-biopsy")


def robustness() -> Table:
    before = [(row, analysed(row).verdict) for row in held_out_fields()]
    table: Table = [("change", "verdict holds", "cancers cleared")]
    for title, change in changes.HARMLESS.items():
        after = [(row, verdict, analysed(row, rgb=change(picture(row))).verdict) for row, verdict in before]
        cancers = [new for row, _, new in after if class_named(row["label"])]
        cleared = f"{cancers.count(Verdict.NORMAL)} of {len(cancers)}"
        table.append((title, Rate.of(old is new for _, old, new in after), cleared))
    return table


def gate() -> Table:
    fields = held_out_fields()[::2]
    table: Table = [("fault", "unassessable", "with this reason", "cleared")]
    for title, (spoil, problem) in changes.FAULTS.items():
        results = [analysed(row, rgb=spoil(picture(row), float(row["um_per_px"]))) for row in fields]
        verdicts = [result.verdict for result in results]
        counts = verdicts.count(Verdict.UNASSESSABLE), sum(result.reason is problem for result in results)
        table.append((title, *(f"{n} of {len(results)}" for n in (*counts, verdicts.count(Verdict.NORMAL)))))
    return table


def specks() -> Table:
    """Discs of tumour, each centred on a large nucleus, set into normal fields that are cleared alone."""
    test = rows("lung-he-fields", "test")
    hosts = [row for row in test if row["label"] == "normal" and analysed(row).verdict is Verdict.NORMAL]
    donors = [row for row in held_out_fields() if class_named(row["label"])]
    table: Table = [("tumour across", "field cleared")]
    for across_um in (15, 30, 60):
        verdicts = []
        for number, donor in enumerate(donors if hosts else []):
            host, found = hosts[number % len(hosts)], analysed(donor)
            if len(found.measurements):
                cell = np.argsort(found.measurements["area"])[len(found.measurements) * 9 // 10]
                zoom = float(donor["um_per_px"]) / float(host["um_per_px"])
                radius = across_um / 2 / float(host["um_per_px"])
                mixed = changes.with_disc(picture(host), picture(donor), found.centres_px[cell], zoom, radius)
                verdicts.append(analysed(host, rgb=mixed).verdict)
        table.append((f"{across_um} µm", Rate.of(verdict is Verdict.NORMAL for verdict in verdicts)))
    return table


if __name__ == "__main__":
    run("accuracy.md", fields, needle, lavage, nuclei, outlines, robustness, gate, specks)
