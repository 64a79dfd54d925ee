import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from models.classes import CellClass


@pytest.mark.parametrize("ending", [Qt.Key.Key_Return, Qt.Key.Key_Tab, None])
@pytest.mark.parametrize("at_microscope", [True, False])
def test_a_barcode_made_of_shortcuts_fires_none(person, lab, ending, at_microscope):
    case = lab.case("S-01", [CellClass.SQUAMOUS])
    person.session.open_case(case.id)
    person.settle()
    person.look_at(400, 300)
    if not at_microscope:
        person.bench.show_field(case.fields[0].id)
        person.settle()
        person.press(Qt.Key.Key_Right)
    fired = []
    for key, action in person.window.keys.shortcuts:
        action.triggered.connect(lambda *_, key=key: fired.append(key))
    barcode = "N1 C234-FAWOXGLMVR0+"
    QTest.keyClicks(person.target(), barcode)
    if ending:
        QTest.keyClick(person.target(), ending)
    person.until(lambda: person.session.case and person.session.case.accession == barcode)
    assert fired == []
    [field] = lab.read(case).fields
    assert not field.decisions.standing


def test_a_scan_into_a_dialog_does_not_submit_it_or_change_the_case(person):
    person.scan("S-01")
    person.command("Details")
    person.scan("P-12345")
    assert person.dialog().identifier.text() == "P-12345"
    assert not person.dialog().error.text()
    assert person.session.case.accession == "S-01"


def test_a_foot_pedal_may_send_any_key(person):
    person.session.remember(pedal_key="F9")
    person.scan("S-01")
    person.look_at(400, 300)
    person.press(Qt.Key.Key_F9)
    assert len(person.session.case.fields) == 1
