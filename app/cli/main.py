"""The commands and their options."""

import math
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from models.errors import InputError

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("it must be a number above zero.")
    return value


def _fraction(value: float) -> float:
    if not 0 < value <= 0.2:
        raise typer.BadParameter("it must be above 0 and at most 0.2.")
    return value


def _pdf(path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".pdf":
        raise typer.BadParameter("its name must end in .pdf.")
    return path


Scale = Annotated[float | None, Option(metavar="X", callback=_positive, help="Micrometres per pixel.")]
ModelName = Annotated[
    str, Option(metavar="NAME|FILE", help="lung-he, lung-he-paper, lung-lavage, or a file.")
]
Json = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]
Data = Annotated[
    Path, Argument(exists=True, metavar="DATA", help="A folder of class folders, or an index.csv.")
]
Out = Annotated[Path, Option(metavar="FILE", dir_okay=False, help="The file to write.")]


class Images(StrEnum):
    FIELDS = "fields"
    CELLS = "cells"


class Features(StrEnum):
    LEARNED = "learned"
    PAPER = "paper"


@cli.callback(invoke_without_command=True)
def workstation(context: typer.Context) -> None:
    """LCDS Workstation. With no command, opens the window."""
    if context.invoked_subcommand is None:
        from app.cli.window import open_window

        raise typer.Exit(open_window())


@cli.command()
def demo(
    download: Annotated[
        bool, Option("--download", help="First fetch the real practice slide (3 MB).")
    ] = False,
    synthetic: Annotated[
        bool, Option("--synthetic", help="Use the drawn slide, with all five classes.")
    ] = False,
) -> None:
    """Open the window on a practice slide, in a throw-away workspace."""
    from app.cli.window import open_demo

    raise typer.Exit(open_demo(download=download, synthetic=synthetic))


@cli.command()
def analyze(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", readable=False, help="Image files and folders.")
    ],
    um_per_px: Scale = None,
    model: ModelName = "lung-he",
    as_json: Json = False,
    masks: Annotated[
        Path | None, Option(metavar="DIR", file_okay=False, help="Write nucleus masks here.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.pdf", dir_okay=False, callback=_pdf, help="Write a report.")
    ] = None,
) -> None:
    """Give a verdict on each image."""
    from app.cli.analyze import run

    raise typer.Exit(run(paths, um_per_px, model, as_json=as_json, masks=masks, report=report))


@cli.command()
def train(
    data: Data,
    out: Out,
    images: Annotated[
        Images | None, Option(help="What the images show. By default, found by looking.")
    ] = None,
    features: Annotated[Features, Option(help="A network's features, or the paper's 14.")] = Features.LEARNED,
    um_per_px: Scale = None,
    miss_rate: Annotated[
        float, Option(callback=_fraction, help="The share of cancer cells that level one may clear.")
    ] = 0.01,
    stain: Annotated[str | None, Option(help="By default H&E for fields, and unstated for cells.")] = None,
    source: Annotated[
        list[str] | None, Option(help="A line of credit for the card; may be repeated.")
    ] = None,
    synthetic: Annotated[
        bool, Option("--synthetic", help="Mark the model as trained on drawn images.")
    ] = False,
    network: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, metavar="FILE.onnx", help="In place of the shipped one."),
    ] = None,
    version: Annotated[int, Option(min=1, help="The model's version. Its name is the file's.")] = 1,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Train a NED model on labelled images."""
    from app.cli.train import Request, run

    sources = tuple(source or ())
    run(
        Request(
            data,
            out,
            images,
            features,
            um_per_px,
            miss_rate,
            stain,
            sources,
            synthetic,
            network,
            version,
            seed,
        )
    )


@cli.command()
def evaluate(
    data: Data, model: ModelName = "lung-he", um_per_px: Scale = None, as_json: Json = False
) -> None:
    """Score a model on labelled images."""
    from app.cli.evaluate import run

    run(data, model, um_per_px, as_json=as_json)


@cli.command()
def cameras(as_json: Json = False) -> None:
    """List the cameras."""
    from app.cli.cameras import show_cameras

    show_cameras(as_json=as_json)


@cli.command()
def capture(
    camera: Annotated[str, Option(metavar="ID", help="An id from “lcds cameras”.")], out: Out
) -> None:
    """Save one frame from a camera, as PNG."""
    from app.cli.cameras import save_frame

    raise typer.Exit(save_frame(camera, out))


@cli.command()
def backup(file: Annotated[Path, Argument(dir_okay=False)]) -> None:
    """Write all records and images to one new file."""
    from app.cli.records import run_backup

    raise typer.Exit(run_backup(file))


@cli.command()
def restore(file: Annotated[Path, Argument(exists=True, dir_okay=False)]) -> None:
    """Verify a backup, and put it into a workspace that holds no cases."""
    from app.cli.records import run_restore

    raise typer.Exit(run_restore(file))


@cli.command()
def check() -> None:
    """Check that the records, images and trail are intact."""
    from app.cli.records import run_check

    raise typer.Exit(run_check())


@cli.command()
def doctor() -> None:
    """Check cameras, display, fonts, printers and the workspace."""
    from app.cli.doctor import run

    raise typer.Exit(run())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli(prog_name="lcds")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
