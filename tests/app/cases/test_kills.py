"""Kills a process at random moments of capture, review and signing. LCDS_KILLS says how often."""

import multiprocessing
import os
import random
import time
from contextlib import closing, suppress
from itertools import count

import pytest

from app.cases import accounts, cases, fields, signing
from app.cases.decisions import Decision
from app.cases.fields import NewField
from app.cases.integrity import check
from app.cases.issued import issued_reports
from app.cases.reading import read_case
from app.cases.reviewing import decide
from app.cases.values import Draft, Patient, Specimen, Status
from app.cases.workspace import Workspace
from models.classes import CellClass
from tests.app.laboratory import MALIGNANT, PASSWORD, as_json, origin

KILLS = int(os.environ.get("LCDS_KILLS", "25"))


def work_until_killed(life, confirm, rgb, analysis):
    database = Workspace.default().open_database()
    actor = accounts.sign_in(database, "pathologist", PASSWORD)
    for number in count():
        case = read_case(database, cases.open_barcode(actor, f"{life}-{number}")[0])
        confirm((case.id, "started"))
        cases.save_details(actor, case, Patient(identifier=case.accession, name="Test patient"), Specimen())
        field_id = fields.add_field(actor, NewField(case.id, None, origin(), rgb)).field_id
        confirm((case.id, "captured"))
        fields.store_result(actor, field_id, analysis)
        confirm((case.id, "analysed"))
        decide(actor, read_case(database, case.id).fields[0], Decision.on_field(CellClass.SQUAMOUS))
        confirm((case.id, "decided"))
        cases.save_draft(actor, case.id, case.draft, Draft(diagnosis=MALIGNANT, pictured=()))
        signing.sign(actor, read_case(database, case.id), PASSWORD, as_json)
        confirm((case.id, "signed"))


def holds(database, case_id, step):
    case = read_case(database, case_id)
    assert (case.status is Status.SIGNED) == bool(issued_reports(database, case_id))
    return {
        "started": lambda: True,
        "captured": lambda: fields.read_image(database, case.fields[0].id).rgb.size,
        "analysed": lambda: case.fields[0].summary,
        "decided": lambda: case.fields[0].decisions.on_field,
        "signed": lambda: case.status is Status.SIGNED,
    }[step]()


@pytest.mark.skipif(os.name != "posix", reason="It forks.")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
def test_kills_lose_nothing_that_was_confirmed(lab, workspace, drawn, analysed):
    lab.database.close()
    chance, forking, confirmed = random.Random(0), multiprocessing.get_context("fork"), []
    for life in range(KILLS):
        inbox, outbox = forking.Pipe(duplex=False)
        small = drawn[2].rgb[:200, :200].copy()
        worker = forking.Process(target=work_until_killed, args=(life, outbox.send, small, analysed[2]))
        worker.start()
        outbox.close()
        confirmed.append(inbox.recv())
        time.sleep(chance.uniform(0, 0.4))
        worker.kill()
        worker.join()
        assert worker.exitcode == -9
        with inbox, suppress(EOFError):
            while True:
                confirmed.append(inbox.recv())
    assert {step for _, step in confirmed} == {"started", "captured", "analysed", "decided", "signed"}
    with closing(workspace.open_database()) as database:
        assert all(holds(database, *confirmation) for confirmation in confirmed)
        assert check(database) == []
