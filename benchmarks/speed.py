"""Times the product beside its peer, and rewrites docs/speed.md: python -m benchmarks.speed [TABLE...]

LCDS_PEERS names the Python of an environment that has HistomicsTK.
"""

import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import live, records
from benchmarks.pages import Table, machine, markdown, publish
from pipeline.analysis import analyse
from pipeline.catalog import load_model
from pipeline.images import encode_image, read_image
from training.sources import DATA, rows

UM_PER_PX = 0.263
FIELDS = [Path(row["file"]) for row in rows("lung-needle-biopsy") if row["label"] == "squamous"][::6]


def seconds(work: Callable[[], object], repeats: int = 7) -> float:
    work()
    return float(np.median(timeit.repeat(work, number=1, repeat=repeats)))


def analysis_seconds(rgb: np.ndarray, repeats: int = 7) -> float:
    return seconds(partial(analyse, rgb, load_model("lung-he"), UM_PER_PX), repeats)


def lcds(*arguments: object) -> Callable[[], object]:
    command = [sys.executable, "-m", "app", *map(str, arguments)]
    return partial(subprocess.run, command, check=True, capture_output=True)


def peers() -> Table:
    script = Path(__file__).with_name("histomics.py")
    theirs = np.mean(
        [*map(float, subprocess.check_output([os.environ["LCDS_PEERS"], script, *FIELDS]).split())]
    )
    batch = lcds("analyze", DATA / "lung-needle-biopsy" / "squamous", "--um-per-px", UM_PER_PX, "--json")
    count = len(list((DATA / "lung-needle-biopsy" / "squamous").iterdir()))
    times = {
        "HistomicsTK": theirs,
        "pixels to verdicts": np.mean([analysis_seconds(read_image(file)) for file in FIELDS]),
        f"`lcds analyze` on {count} files, start-up and reading included": seconds(batch, 3) / count,
    }
    return [
        (machine(), "a field", "times as fast"),
        *((name, f"{time * 1000:,.0f} ms", f"{theirs / time:.0f}") for name, time in times.items()),
    ]


def sizes() -> Table:
    """Crops and mosaics of one field."""
    field, table = read_image(FIELDS[1]), [("image", "nuclei", "pixels to verdicts", "`lcds analyze`")]
    for width, height in ((224, 224), (1600, 1200), (2592, 1944), (5472, 3648)):
        rgb = np.pad(field, ((0, 4000), (0, 4000), (0, 0)), "symmetric")[:height, :width].copy()
        nuclei = len(analyse(rgb, load_model("lung-he"), UM_PER_PX).measurements)
        with TemporaryDirectory() as folder:
            (file := Path(folder, "field.jpg")).write_bytes(encode_image(rgb, ".jpg"))
            whole = seconds(lcds("analyze", file, "--um-per-px", UM_PER_PX), 3)
        table.append(
            (f"{width}x{height}", f"{nuclei:,}", f"{analysis_seconds(rgb, 3):.3f} s", f"{whole:.2f} s")
        )
    return list(table)


TABLES: dict[str, Callable[[], Table]] = {
    "peers": peers,
    "sizes": sizes,
    "live": live.live,
    "records": partial(records.records, FIELDS[1], UM_PER_PX),
    "memory": live.memory,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        publish("speed.md", name, markdown(TABLES[name]()))
