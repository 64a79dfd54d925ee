"""Writes one image's results in the chosen formats. A file appears only when it is whole."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from app.cases import fields, trail
from app.cases.database import Database
from app.cases.decisions import Reviewed
from app.cases.reading import Case
from app.exchange import cells, pictures
from app.exchange.names import Names, safe_stem
from app.exchange.spreadsheet import BYTE_ORDER_MARK, csv_bytes
from app.files import replacing, write_file
from models.errors import InputError
from models.progress import Progress, quietly
from pipeline.images import Rgb
from pipeline.walk import Place

MASK, DICOM = "mask", "dicom"
SUFFIXES = {
    "csv": ".csv",
    "geojson": ".geojson",
    "ome-tiff": ".ome.tif",
    "png": ".outlined.png",
    MASK: ".png",
}
_PICTURES: dict[str, Callable[[Rgb, Reviewed], bytes]] = {
    "ome-tiff": pictures.ome_tiff,
    "png": pictures.annotated,
    MASK: pictures.mask,
}


class Export:
    """The cells of all of an image's fields go into one table. Each field has pictures of its own."""

    def __init__(
        self, names: Names, stem: Path, formats: Sequence[str], tables: dict[str, BinaryIO], title: str
    ) -> None:
        self._names = names
        self._stem = stem
        self._formats = formats
        self._tables = tables
        self._title = title
        self._cells = self._features = 0
        self.written = [Path(f"{stem}{SUFFIXES[kind]}") for kind in tables]

    def add_cells(self, reviewed: Reviewed, place: Place | None) -> None:
        if table := self._tables.get("csv"):
            table.write(csv_bytes(cells.table_rows(self._title, reviewed, place or Place(), self._cells + 1)))
            self._cells += len(reviewed.decided)
        if collection := self._tables.get("geojson"):
            for feature in cells.geojson_features(reviewed, place or Place()):
                collection.write(b",\n" * bool(self._features) + feature)
                self._features += 1

    def add_pictures(self, rgb: Rgb, reviewed: Reviewed, place: Place | None) -> None:
        kinds, stem = [kind for kind in self._formats if kind in _PICTURES], self._stem
        if place and place.page != 1:
            name = f"{stem.name}_{safe_stem(str(place).replace(' ', ''))}"
            stem = self._names.claim(stem.parent, name, [SUFFIXES[kind] for kind in kinds])
        for kind in kinds:
            self.written.append(path := Path(f"{stem}{SUFFIXES[kind]}"))
            write_file(path, _PICTURES[kind](rgb, reviewed))


@contextmanager
def exporting(names: Names, folder: Path, stem: str, formats: Sequence[str], title: str) -> Iterator[Export]:
    free = names.claim(folder, stem, [SUFFIXES[kind] for kind in formats])
    with ExitStack() as stack:
        wanted = (kind for kind in formats if kind not in _PICTURES)
        tables = {kind: stack.enter_context(replacing(Path(f"{free}{SUFFIXES[kind]}"))) for kind in wanted}
        if "csv" in tables:
            tables["csv"].write(BYTE_ORDER_MARK + csv_bytes([cells.COLUMNS]))
        if "geojson" in tables:
            tables["geojson"].write(b'{"type": "FeatureCollection", "features": [\n')
        yield Export(names, free, formats, tables, title)
        if "geojson" in tables:
            tables["geojson"].write(b"\n]}\n")


def export_case(
    database: Database,
    account_id: int | None,
    case: Case,
    folder: Path,
    formats: Sequence[str],
    progress: Progress = quietly,
) -> int:
    """Each analysed field, with its decisions, on record. Returns the number of files."""
    from app.exchange.dicom import export_dicom  # pydicom is slow to import

    if not case.fields and not case.status.is_frozen:
        raise InputError("The case has no fields to export.")
    written = export_dicom(database, case, folder, progress) if DICOM in formats else 0
    names, others = Names(), [kind for kind in formats if kind != DICOM]
    for field in progress(case.fields if others else (), "Exporting"):
        if field.result_id:
            reviewed = Reviewed.of(fields.read_analysis(database, field.result_id), field.decisions)
            stem = f"{safe_stem(case.accession)}_field-{field.number}"
            title = f"{case.accession} field {field.number}"
            with exporting(names, folder, stem, others, title) as export:
                export.add_cells(reviewed, None)
                export.add_pictures(fields.read_image(database, field.id).rgb, reviewed, None)
            written += len(export.written)
    trail.note(database, account_id, f"Exported the case as {', '.join(formats)}", case.id)
    return written
