"""lcds analyze"""

import json
import os
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from app.cases.decisions import Decisions, Reviewed
from app.cases.report import FieldLine, Kind, Report, picture_of
from app.cli.console import print_table, remark, with_progress
from app.files import write_file
from app.system import missing_libraries
from models.errors import InputError
from models.model_file import Model
from pipeline.analysis import analyse
from pipeline.catalog import load_model
from pipeline.images import find_images, read_image
from pipeline.results import Analysis
from pipeline.summary import Summary

MAX_REPORT_FIELDS = 2000
_COLUMNS = (
    "file",
    "verdict",
    "type",
    "cancer",
    "level-2 normal",
    "tie",
    "unfamiliar",
    "level-1 normal",
    "unassessable",
    "reason",
)


def run(
    paths: list[Path],
    um_per_px: float | None,
    model_name: str,
    *,
    as_json: bool,
    masks: Path | None,
    report: Path | None,
) -> int:
    model, files = load_model(model_name), find_images(paths)
    if not files:
        raise InputError("There are no images in the folders given.")
    if report and len(files) > MAX_REPORT_FIELDS:
        raise InputError(
            f"A report holds at most {MAX_REPORT_FIELDS:,} fields, and these are {len(files):,}."
        )
    if report and (missing := missing_libraries(window=False)):
        raise InputError(missing)
    mask_paths = _mask_paths(files, masks) if masks else {}
    lines = []
    for file in with_progress(files, "Analysing"):
        line = _analyse_file(file, model, um_per_px, mask_paths.get(file), pictured=bool(report))
        lines.append(line)
        if as_json:
            found = line.summary.model_dump(mode="json") if line.summary else {"error": line.error}
            mask = {"mask": str(mask_paths[file])} if masks and line.summary else {}
            print(json.dumps({"file": str(file)} | found | mask), flush=True)
    if not as_json:
        _print_lines(files, lines, model)
    if report:
        _write_report(report, files, lines)
    return int(any(line.error for line in lines))


def _analyse_file(
    file: Path, model: Model, um_per_px: float | None, mask: Path | None, *, pictured: bool
) -> FieldLine:
    try:
        rgb = read_image(file)
        analysis = analyse(rgb, model, um_per_px)
        if mask:
            _write_mask(mask, analysis)
    except InputError as error:
        return FieldLine(name="", summary=None, error=str(error))
    picture = picture_of(rgb, Reviewed.of(analysis, Decisions({}))) if pictured else None
    return FieldLine(name="", summary=Summary.of(analysis), picture=picture)


def _mask_paths(files: list[Path], folder: Path) -> dict[Path, Path]:
    """<stem>.png, or <stem>-2.png and so on where inputs share a stem. No input is written over."""
    inputs, taken, paths = {file.resolve() for file in files}, set(), {}
    for file in files:
        names = (f"{file.stem}{f'-{n}' * (n > 1)}.png" for n in range(1, len(files) + 1))
        paths[file] = folder / next(name for name in names if name.casefold() not in taken)
        taken.add(paths[file].name.casefold())
        if paths[file].resolve() in inputs or (paths[file].exists() and not _is_mask(paths[file])):
            raise InputError(f"A mask would replace the image {paths[file]}. Give --masks another folder.")
    return paths


def _is_mask(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(26)[24:] == b"\x10\x00"  # PNG's header: 16 bits, grey


def _write_mask(path: Path, analysis: Analysis) -> None:
    if len(analysis.measurements) > np.iinfo(np.uint16).max:
        raise InputError("The image has more nuclei than a 16-bit mask can number.")
    write_file(path, cv2.imencode(".png", analysis.mask().astype(np.uint16))[1].tobytes())


def _print_lines(files: list[Path], lines: list[FieldLine], model: Model) -> None:
    rows: list[list[str | int]] = []
    for file, line in zip(files, lines, strict=True):
        if found := line.summary:
            rows.append(
                [str(file), found.verdict.value, found.type or "", *found.counts.values(), found.reason or ""]
            )
        else:
            rows.append([str(file), "error", *[""] * 7, line.error])
    print_table(_COLUMNS, rows)
    print(f"\nModel {model.card.title}.", *model.card.limits)
    if assumed := next((line.summary for line in lines if line.summary and line.summary.scale_assumed), None):
        print(f"The scale is {assumed.scale}, so nothing can be cleared as normal. Give --um-per-px.")


def _write_report(path: Path, files: list[Path], lines: list[FieldLine]) -> None:
    from app.qt import start_without_display
    from app.reports.pdf import render_pdf

    start_without_display()
    whole = [file.absolute() for file in files]
    common = (
        os.path.commonpath([file.parent for file in whole]) if len({f.anchor for f in whole}) == 1 else None
    )
    names = (
        os.fsencode(file.relative_to(common) if common else file).decode(errors="replace") for file in whole
    )
    named = tuple(line.model_copy(update={"name": name}) for name, line in zip(names, lines, strict=True))
    write_file(
        path, render_pdf(Report(kind=Kind.ANALYSIS, created=datetime.now().astimezone(), fields=named))
    )
    remark(f"Wrote {path}")
