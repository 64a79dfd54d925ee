"""The public data sets, and the one split that keeps training, calibration and test apart."""

import csv
import hashlib
import os
from pathlib import Path

DATA = Path(os.environ.get("LCDS_DATA", "../shared/data"))
WORK = Path("build/training")

# CoNSeP's own test split stays a test; these of its training images calibrate level one.
CONSEP_CALIBRATION = {f"train_{number}" for number in (2, 8, 14, 23)}


def read_rows(name: str, table: str = "index.csv") -> list[dict[str, str]]:
    with (DATA / name / table).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def rows(name: str, *splits: str) -> list[dict[str, str]]:
    """A data set's rows in the given splits (all by default), with absolute paths."""
    table = read_rows(name)
    for row in table:
        row["split"] = _split(name, row)
        for column in {"file", "mask"} & row.keys():
            row[column] = str((DATA / name / row[column]).resolve())
    return [row for row in table if not splits or row["split"] in splits]


def _split(name: str, row: dict[str, str]) -> str:
    if name == "nuclei-consep":
        return "calibration" if row["group"] in CONSEP_CALIBRATION else row["split"]
    if name in ("nuclei-nuinsseg", "nuclei-tnbc"):
        return "train"
    if name in ("nuclei-monuseg", "lung-needle-biopsy"):
        return "test"
    key = row.get("group", row["file"])
    percentile = int(hashlib.sha256(key.encode()).hexdigest(), 16) % 100
    # Lavage has few cancer cells, and a 1% miss rate takes at least 99 of them to calibrate.
    calibration = 24 if name == "lung-lavage-cells" else 12
    return "test" if percentile < 16 else "calibration" if percentile < 16 + calibration else "train"
