import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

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


def test_a_held_pedal_captures_once_though_its_repeats_are_not_marked(person):
    person.session.remember(pedal_key="F9")
    person.scan("S-01")
    person.look_at(400, 300)
    press, release = QEvent.Type.KeyPress, QEvent.Type.KeyRelease
    for kind, time in ((press, 1000), (release, 1660), (press, 1660), (release, 1700), (press, 1700)):
        event = QKeyEvent(kind, Qt.Key.Key_F9, Qt.KeyboardModifier.NoModifier)
        event.setTimestamp(time)
        QApplication.sendEvent(person.target(), event)
    person.settle()
    assert len(person.session.case.fields) == 1


def test_a_pedal_on_a_review_key_leaves_that_key_its_use(person, lab, reviewing):
    person.session.remember(pedal_key="N")
    person.press(Qt.Key.Key_Right)
    person.press(Qt.Key.Key_N)
    assert lab.read(reviewing).fields[0].decisions.on_cells


def test_a_scanners_doubled_character_is_no_repeat(person):
    for character, repeats in zip("S100", (False, False, False, True), strict=True):
        press = QKeyEvent(
            QEvent.Type.KeyPress, ord(character), Qt.KeyboardModifier.NoModifier, character, repeats
        )
        QApplication.sendEvent(person.target(), press)
    person.press(Qt.Key.Key_Return)
    assert person.session.case.accession == "S100"


@pytest.fixture
def reviewing(person, lab):
    case = lab.case("S-01", [CellClass.SQUAMOUS])
    person.session.open_case(case.id)
    person.settle()
    person.bench.show_field(case.fields[0].id)
    person.settle()
    return case


def test_a_scan_over_the_decision_menu_decides_nothing_but_a_key_does(person, lab, reviewing):
    person.press(Qt.Key.Key_F)
    person.scan("N27-004")
    assert person.session.case.accession == "N27-004"
    assert not lab.read(reviewing).fields[0].decisions.standing
    person.scan("S-01")
    person.bench.show_field(reviewing.fields[0].id)
    person.settle()
    person.press(Qt.Key.Key_F)
    person.press(Qt.Key.Key_N)
    assert lab.read(reviewing).fields[0].decisions.on_field.kind is CellClass.NORMAL
    assert person.bench.strip.item(0).text() == "1  Decided benign"
    person.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert lab.read(reviewing).fields[0].decisions.on_field.kind is CellClass.NORMAL


@pytest.mark.parametrize("dialog", ["History", "Report", "Details"])
def test_a_scan_over_a_dialog_changes_nothing_and_opens_its_case_afterwards(person, lab, reviewing, dialog):
    lab.case("N27-004")
    person.command(dialog)
    person.scan("N27-004")
    assert "was scanned" in person.dialog().notice.text()
    person.press(Qt.Key.Key_Escape)
    person.until(lambda: person.session.case and person.session.case.accession == "N27-004")
    assert (lab.read(reviewing).draft, lab.read(reviewing).patient) == (reviewing.draft, reviewing.patient)


def test_the_lock_key_works_through_a_dialog(person, reviewing):
    person.command("Report")
    person.press(Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    assert person.session.locked
    assert not person.dialog()


def test_a_path_can_be_typed_into_a_file_dialog(person, tmp_path):
    def type_a_path():
        for character in str(tmp_path):
            QTest.keyClicks(person.target(), character, delay=10)
        while QApplication.activePopupWidget():
            QApplication.activePopupWidget().close()
        QApplication.activeModalWidget().accept()

    QTimer.singleShot(300, type_a_path)
    assert QFileDialog.getExistingDirectory(
        person.window, options=QFileDialog.Option.DontUseNativeDialog
    ) == str(tmp_path)
