"""The rows from which lung-he's NED learns: many patients, and not too many nuclei of any one source."""

from collections import defaultdict

import numpy as np

from training.sources import MALIGNANT_KINDS, Row, marks, rows

# The most marked nuclei of one patient. Those who calibrate, and the few squamous ones, give all.
_MARKS = {"points-organs": 200, "points-breast": 50, "nuclei-consep": 120}
# Growth is learned from the other organs too. Head and neck cancers are taken as squamous.
_TYPES = {
    **dict.fromkeys(("endometrium", "prostate", "stomach", "nuclei-consep"), "adenocarcinoma"),
    "head-and-neck": "squamous",
}
_BENIGN_ORGANS = ("mouse", "muscle", "umbilical", "peritoneum", "spleen", "placenta", "testis", "cerebellum")


def index_rows() -> list[Row]:
    return [*_marked_nuclei(), *_lung_fields(), *_benign_organs(), *rows("atlas-fields", "train")]


def _marked_nuclei() -> list[Row]:
    rng, chosen = np.random.default_rng(0), []
    for name, most in _MARKS.items():
        by_patient = defaultdict(list)
        for image in rows(name, "train", "calibration"):
            cancer = _TYPES.get(image.get("organ", name), "cancer")
            for x, y, kind in marks(image):
                label = cancer if kind in MALIGNANT_KINDS else "normal"
                by_patient[image["group"]].append(image | {"label": label, "x_px": str(x), "y_px": str(y)})
        for nuclei in by_patient.values():
            is_scarce = nuclei[0].get("organ") == "head-and-neck"
            count = len(nuclei) if is_scarce or nuclei[0]["split"] != "train" else most
            chosen += [nuclei[at] for at in sorted(rng.permutation(len(nuclei))[:count])]
    return chosen


def _lung_fields() -> list[Row]:
    """One copy of each field. Of the tumour fields that train, every third."""
    fields = list({row["group"]: row for row in rows("lung-he-fields", "train", "calibration")}.values())
    return [
        row
        for at, row in enumerate(fields)
        if row["label"] == "normal" or row["split"] == "calibration" or at % 3 == 0
    ]


def _benign_organs() -> list[Row]:
    """NuInsSeg has no diagnoses. These organs are taken as benign."""
    images = [
        row for row in rows("nuclei-nuinsseg") if any(organ in row["group"] for organ in _BENIGN_ORGANS)
    ]
    return [row | {"label": "normal"} for row in images[::6]]
