"""lcds export"""

from contextlib import closing
from pathlib import Path

from app.cases import cases, trail
from app.cases.workspace import Workspace
from app.cli.console import with_progress
from app.exchange.dicom import export_dicom
from app.exchange.export import export_case
from app.exchange.research import export_research
from models.errors import InputError


def run(accession: str | None, formats: list[str], out: Path) -> None:
    """With no accession number, all signed cases are exported for research."""
    with closing(Workspace.default().open_database()) as database:
        if not accession:
            folder = export_research(database, out, with_progress)
            trail.note(database, None, "Exported the signed cases for research")
            print(f"Wrote {folder}.")
            return
        with database.reading() as connection:
            found = cases.find_barcode(connection, accession)
        if not found:
            raise InputError("No case has that accession number or barcode.")
        case, others = cases.read_case(database, found[0]), [kind for kind in formats if kind != "dicom"]
        if not case.fields and not case.status.is_frozen:
            raise InputError("The case has no fields to export.")
        count = export_dicom(database, case, out, with_progress) if "dicom" in formats else 0
        count += export_case(database, case, out, others, with_progress)
        trail.note(database, None, f"Exported the case as {', '.join(formats)}", case.id)
        print(f"Wrote {count:,} files to {out}.")
