"""lcds train"""

from dataclasses import dataclass
from pathlib import Path

from app.cli.console import print_table, remark, with_progress
from app.files import write_file
from models.card import Method, Recipe, Subject
from models.errors import InputError
from models.model_file import model_bytes
from pipeline.analysis import HE
from pipeline.catalog import DEFAULTS, load_model
from pipeline.datasets import read_data_set
from pipeline.examples import examples_of
from pipeline.train import Plan, subject_of, train, training_items


@dataclass(frozen=True)
class Request:
    data: Path
    out: Path
    images: str | None
    features: str
    um_per_px: float | None
    miss_rate: float
    stain: str | None
    sources: tuple[str, ...]
    synthetic: bool
    network: Path | None
    version: int
    seed: int


def run(request: Request) -> None:
    items = training_items(read_data_set(request.data, request.um_per_px), request.seed)
    if request.out.resolve() in {request.data.resolve(), *(item.path.resolve() for item in items)}:
        raise InputError(f"The model would replace {request.out}, which is part of the data.")
    subject = Subject(request.images) if request.images else subject_of(items)
    recipe = Recipe(subject=subject, method=Method(request.features), scaled=items[0].um_per_px is not None)
    found = "single cells" if subject is Subject.CELLS else "fields"
    print(
        (
            f"Found {len(items):,} images of "
            f"{found}{'' if recipe.scaled else ', without a scale: working in pixels'}."
        ),
        flush=True,
    )
    plan = Plan(
        name=request.out.stem,
        recipe=recipe,
        stain=request.stain or (HE if subject is Subject.FIELDS else "unstated"),
        network=_network(request, recipe),
        miss_rate=request.miss_rate,
        seed=request.seed,
        version=request.version,
        synthetic=request.synthetic,
        sources=request.sources,
    )
    images = [examples_of(item, recipe, plan.network) for item in with_progress(items, "Measuring")]
    remark("Training the networks")
    model = train(images, plan)
    write_file(request.out, model_bytes(model))
    print_table(
        ("class", "training cells"), [(kind.key, count) for kind, count in model.card.classes.items()]
    )
    print(f"Wrote {model.card.title} to {request.out}.", *model.card.limits)


def _network(request: Request, recipe: Recipe) -> bytes | None:
    if recipe.method is Method.PAPER:
        return None
    return request.network.read_bytes() if request.network else load_model(DEFAULTS[recipe.subject]).network
