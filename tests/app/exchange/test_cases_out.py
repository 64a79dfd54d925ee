import shutil
import subprocess

import numpy as np
import pydicom
import pytest

from app.cases import fields, signing
from app.cases.decisions import Decision
from app.cases.errors import Refused
from app.cases.fields import NewField
from app.cases.issued import signed_pdf
from app.cases.reviewing import decide
from app.exchange.dicom import export_dicom
from app.exchange.research import export_research
from app.reports.pdf import render_pdf
from models.classes import CellClass
from pipeline.datasets import read_data_set
from pipeline.reading.files import open_file
from tests.app.laboratory import MALIGNANT, PASSWORD, as_json, origin
from tests.needs import need

pytestmark = pytest.mark.parametrize("workspace", ["sqlite"], indirect=True)


@pytest.mark.parametrize(
    ("accession", "name"), [("S-1", "Test patient"), ("2027/a\\very long number", "Łódź Ёж " * 12)]
)
def test_a_signed_case_is_valid_dicom(qapp, lab, drawn, tmp_path, accession, name):
    need(shutil.which("dciodvfy"), "Needs dciodvfy: apt-get install dicom3tools")
    case = lab.ready(accession, name=name, identifier="P-1")
    with pytest.raises(Refused, match="not signed"):
        export_dicom(lab.database, case, tmp_path)
    signing.sign(lab.pathologist, case, PASSWORD, render_pdf)
    assert export_dicom(lab.database, lab.read(case), tmp_path) == 2
    image, report = sorted(tmp_path.glob("*.dcm"))
    for file in (image, report):
        complaints = subprocess.run(["dciodvfy", file], capture_output=True).stderr.decode(errors="replace")
        assert [line for line in complaints.splitlines() if line.startswith("Error")] == []
    found, document = open_file(image), pydicom.dcmread(report)
    assert (found.pictures[0].um_per_px, found.patient_id) == (0.4, "P-1")
    assert np.array_equal(found.pictures[0].read(), drawn[2].rgb)
    assert document.EncapsulatedDocument[: document.EncapsulatedDocumentLength] == signed_pdf(lab.database, 1)
    assert document.StudyInstanceUID == pydicom.dcmread(image).StudyInstanceUID
    with pytest.raises(Refused, match="names the patient identifier P-1"):
        fields.add_file(lab.technician, NewField(lab.case("S-2").id, None, origin(), image))


def test_the_research_export_names_nobody_and_is_a_data_set(lab, tmp_path):
    case = lab.ready("ACCESSION-1", name="Secretname")
    decide(lab.pathologist, case.fields[0], Decision.on_cells([(10, 20)], [CellClass.NORMAL]))
    signing.sign(lab.pathologist, lab.draft(case, MALIGNANT, comment="Secretcomment"), PASSWORD, as_json)
    lab.ready("ACCESSION-2")  # not signed
    folder = export_research(lab.database, None, tmp_path / "out")
    [item] = read_data_set(folder)
    assert (item.kind, item.um_per_px, item.marks) == (CellClass.SQUAMOUS, 0.4, [(10, 20, CellClass.NORMAL)])
    everything = b"".join(file.name.encode() + file.read_bytes() for file in folder.rglob("*.*"))
    assert not any(word in everything for word in (b"ACCESSION", b"Secret", b"drawn"))
    assert export_research(lab.database, None, tmp_path / "out") != folder
