import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sql

from app.cases import accounts, cases
from app.cases.backup import back_up, restore
from app.cases.errors import Refused
from app.cases.integrity import check
from app.cases.issued import signed_pdf
from app.cases.reading import read_case
from app.cases.workspace import Bench, Calibration, Workspace
from tests.app.laboratory import PASSWORD


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    def switch(url=None):
        monkeypatch.setenv("LCDS_DATABASE_URL", url or "")
        return Workspace(tmp_path / "élse" / "where")

    return switch


@pytest.mark.parametrize("into", ["sqlite", "postgres"])
def test_a_backup_restores_into_either_database(lab, workspace, elsewhere, tmp_path, into, request):
    case = lab.signed()
    workspace.save_bench(Bench(calibrations={"camera": Calibration(um_per_px=0.3)}))
    assert back_up(workspace, tmp_path / "backup") == []
    target = elsewhere(request.getfixturevalue("postgres").new_database() if into == "postgres" else None)
    assert restore(target, tmp_path / "backup") == 1
    assert target.read_bench().calibrations["camera"].um_per_px == 0.3
    with closing(target.open_database()) as database:
        assert read_case(database, case.id) == case
        assert signed_pdf(database, 1) == signed_pdf(lab.database, 1)
        cases.open_barcode(accounts.sign_in(database, "technician", PASSWORD), "work goes on")
        assert check(database) == []


def test_nothing_is_written_over(lab, workspace, tmp_path):
    back_up(workspace, tmp_path / "backup")
    case = lab.signed()
    with pytest.raises(Refused, match="already holds cases"):
        restore(workspace, tmp_path / "backup")
    with pytest.raises(Refused, match="already exists"):
        back_up(workspace, tmp_path / "backup")
    assert lab.read(case) == case


@pytest.mark.parametrize(
    "spoil", [lambda b: b[: len(b) // 2], lambda b: b[:9000] + b"\xff\x01" + b[9002:], lambda b: b""]
)
def test_a_damaged_backup_is_refused_before_anything_is_written(lab, workspace, elsewhere, tmp_path, spoil):
    lab.signed()
    back_up(workspace, tmp_path / "backup")
    (tmp_path / "backup").write_bytes(spoil((tmp_path / "backup").read_bytes()))
    with pytest.raises(Refused, match="damaged"):
        restore(elsewhere(), tmp_path / "backup")
    assert not elsewhere().folder.parent.exists()


def test_a_backup_of_edited_records_says_so_and_is_not_restored(lab, workspace, elsewhere, tmp_path):
    lab.signed()
    with lab.database.writing() as connection:
        connection.execute(sql.text("UPDATE reports SET account_id = 1"))
    assert back_up(workspace, tmp_path / "backup")
    with pytest.raises(Refused, match="fails its check"):
        restore(elsewhere(), tmp_path / "backup")


def test_a_newer_workspace_is_refused_untouched():
    workspace = Workspace.default()
    workspace.open_database().close()
    with closing(sqlite3.connect(workspace.folder / "records.sqlite")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '99'")
    before = {path: path.read_bytes() for path in workspace.folder.iterdir()}
    with pytest.raises(Refused, match="newer"):
        workspace.open_database()
    assert {path: path.read_bytes() for path in workspace.folder.iterdir()} == before
