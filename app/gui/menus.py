"""Every command of the window: its title, its key, what it does, when, and where its button is."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QSizePolicy

from app.cases import accounts, cases, trail
from app.cases.accounts import BENCH, Role
from app.cases.cases import Case
from app.cases.decisions import kind_title
from app.cases.values import Status
from app.gui.canvas import Canvas, Tool
from app.gui.commands import key_title
from app.gui.dialogs import camera_forms, case_forms, settings_forms
from app.gui.dialogs.draft import DraftReport
from app.gui.dialogs.exports import ExportCase, ExportResearch
from app.gui.dialogs.form import Form
from app.gui.dialogs.issued import IssuedReports
from app.gui.keys import LOCK
from app.gui.review.controller import KIND_KEYS
from app.gui.widgets import row, styled, tool
from app.gui.window import Window

T = TypeVar("T")
_SHORT_KINDS = ("Benign", "Adeno", "Squamous", "Small cell", "Large cell", "Cancer")


def add_commands(window: Window) -> None:
    for add in (_case, _view, _microscope, _review, _settings):
        add(window)
    window.commands.refresh()


def _with_case(window: Window, make: Callable[[Case], Form]) -> Callable[[], None]:
    return lambda: window.ask(partial(make, window.session.case)) if window.session.case else None


def _after_reading(window: Window, read: Callable[[], T], make: Callable[[T], Form]) -> None:
    window.session.records.run(read, lambda found: None if window.session.locked else make(found).open())


def _case(window: Window) -> None:
    session = window.session
    bench = window.bench
    add = partial(window.commands.add, "Case")
    may_work = partial(session.has_role, BENCH)
    may_edit = partial(session.can_edit, BENCH)
    signed = _with_case(window, partial(IssuedReports, window, session))

    def report(case: Case) -> Form:
        return (
            IssuedReports(window, session, case)
            if case.status.is_frozen
            else DraftReport(window, session, case, signed)
        )

    def open_files() -> None:
        if files := QFileDialog.getOpenFileNames(window, "Open images", filter=camera_forms.IMAGE_FILTER)[0]:
            window.open_paths([Path(file) for file in files])

    def open_folder() -> None:
        if folder := QFileDialog.getExistingDirectory(window, "Open a folder of images"):
            window.open_paths([Path(folder)])

    def close_case() -> None:
        session.close_case()
        window.show_page(window.worklist)

    def send() -> None:
        if case := session.case:
            session.act(
                partial(cases.send_for_review, case_id=case.id),
                lambda _: close_case() if session.case and session.case.id == case.id else None,
            )

    def history() -> None:
        if case := session.case:
            _after_reading(
                window,
                partial(trail.history, session.database, case.id),
                partial(case_forms.history, window, session),
            )

    window.patient_bar.before.addWidget(tool(add("Worklist", "W", lambda: window.show_page(window.worklist))))
    add("Start a case…", "Ctrl+N", lambda: case_forms.new_case(window, session).open(), may_work)
    add("Open images…", "Ctrl+O", open_files, may_work)
    add("Open a folder…", "Ctrl+Shift+O", open_folder, may_work)
    window.commands.separate("Case")
    buttons = [
        add("Details…", "Ctrl+D", _with_case(window, partial(case_forms.Details, window, session)), may_edit),
        add(
            "Send for review",
            "Ctrl+Return",
            send,
            lambda: may_edit() and session.case and session.case.status is Status.CAPTURING,
        ),
        add("Report…", "Ctrl+R", _with_case(window, report), lambda: session.case),
    ]
    window.patient_bar.after.addLayout(row(*map(tool, buttons)))
    add(
        "Signed reports…",
        "Ctrl+P",
        signed,
        lambda: session.case and (session.case.status.is_frozen or session.case.amendment_reason),
    )
    add("Add a slide…", "", _with_case(window, partial(case_forms.add_slide, window, session)), may_edit)
    add(
        "Move this field…",
        "Ctrl+M",
        _with_case(
            window, lambda case: case_forms.move_field(window, session, bench.field or case.fields[-1])
        ),
        lambda: may_edit() and session.case and session.case.fields,
    )
    add(
        "Analyse all fields again",
        "",
        lambda: window.intake.analyse_again([field.id for field in bench.strip.fields]),
        may_edit,
    )
    add(
        "Export…",
        "Ctrl+E",
        _with_case(window, partial(ExportCase, window, session)),
        lambda: may_work() and session.case,
    )
    add("History…", "Ctrl+H", history, lambda: session.case)
    add("Close the case", "Ctrl+W", close_case, lambda: session.case)
    window.commands.separate("Case")
    add("Lock", LOCK, window.lock)
    add("Quit", "Ctrl+Q", window.close)


def _view(window: Window) -> None:
    bench, add = window.bench, partial(window.commands.add, "View")

    def canvas() -> Canvas:
        return bench.viewer.canvas if bench.field_id else bench.live_view.canvas

    def set_outlines() -> None:
        bench.viewer.set_outlined(outlines.isChecked())
        bench.microscope.outlined = outlines.isChecked()
        bench.microscope.redraw()

    def use(wanted: Tool) -> None:
        for kind, action in tools.items():
            action.setChecked(kind is wanted and action.isChecked())
        chosen = next((kind for kind, action in tools.items() if action.isChecked()), Tool.PAN)
        bench.viewer.canvas.set_tool(chosen)
        bench.microscope.use_ruler(chosen is Tool.RULER)

    def escape() -> None:
        window.notices.dismiss()
        bench.viewer.select([])
        use(Tool.PAN)

    def deciding() -> bool:
        return window.at_bench() and bool(bench.review.reviewed) and window.session.can_edit(Role.PATHOLOGIST)

    microscope = tool(add("Microscope", "M", window.show_microscope), "Microscope (M)")
    microscope.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    bench.above_strip.addWidget(microscope)
    add("Next field", "PgDown", partial(bench.step_field, 1), window.at_bench)
    add("Previous field", "PgUp", partial(bench.step_field, -1), window.at_bench)
    window.commands.separate("View")
    outlines = add("Outlines", "O", set_outlines, window.at_bench, checked=True)
    add("Next processing step", "V", bench.viewer.next_step, lambda: window.at_bench() and bench.field)
    fit = add("Fit", "0", lambda: canvas().fit(), window.at_bench)
    add("Zoom in", "+", lambda: canvas().zoom_by(1.4), window.at_bench, repeats=True)
    add("Zoom out", "-", lambda: canvas().zoom_by(1 / 1.4), window.at_bench, repeats=True)
    tools = {
        Tool.RULER: add("Ruler", "R", partial(use, Tool.RULER), window.at_bench, checked=False),
        Tool.REGION: add("Select a region", "G", partial(use, Tool.REGION), deciding, checked=False),
        Tool.MARK: add("Mark a missed cell", "X", partial(use, Tool.MARK), deciding, checked=False),
    }
    add("Clear the selection and notices", "Esc", escape)
    bench.viewer.tools.addLayout(row(*map(tool, (outlines, fit, *tools.values())), spacing=2))
    bench.live_view.tools.addLayout(row(*map(tool, (outlines, fit, tools[Tool.RULER])), None, spacing=2))


def _microscope(window: Window) -> None:
    session = window.session
    bench = window.bench
    add = partial(window.commands.add, "Microscope")
    microscope, capture = bench.microscope, bench.capture

    def live() -> bool:
        return window.at_bench() and not bench.field_id

    def real() -> bool:
        return live() and bool(microscope.live) and not microscope.stage

    def set_verdicts() -> None:
        microscope.wants_verdicts = verdicts.isChecked()
        microscope.redraw()
        capture.disarm()

    def turn_turret(by: int) -> None:
        names = session.bench.objectives
        place = names.index(session.bench.objective) if session.bench.objective in names else 0
        session.remember(objective=names[(place + by) % len(names)])

    def nudge(x: int, y: int) -> None:
        if stage := microscope.stage:
            stage.move_by(x * stage.width / 8, y * stage.height / 8)

    def choose_camera() -> None:
        window.show_microscope()
        camera_forms.ChooseCamera(window, session, microscope).open()

    def dialog(form: Callable[..., Form]) -> Callable[[], None]:
        return lambda: form(window, session, microscope).open()

    take = add(
        "Capture", "Space", capture.capture, lambda: live() and microscope.live and session.can_edit(BENCH)
    )
    # Where capture does not apply, its key says why, or first brings the microscope into view.
    explain = QAction(window, autoRepeat=False)
    explain.triggered.connect(lambda: capture.capture() if live() else window.show_microscope())
    window.keys.shortcuts.append(("Space", explain))
    session.bench_changed.connect(lambda: window.keys.use_pedal(session.bench.pedal_key))
    auto = add(
        "Auto-capture",
        "A",
        lambda: capture.disarm() if capture.auto else capture.arm(),
        lambda: take.isEnabled() and verdicts.isChecked(),
        checked=False,
    )
    verdicts: QAction = add("Live verdicts", "L", set_verdicts, live, checked=True)
    capture.changed.connect(lambda: auto.setChecked(bool(capture.auto)))
    big = styled(tool(take, "  Capture (Space)  "), bold=True)
    bench.live_view.tools.addLayout(row(tool(verdicts), tool(auto), big, spacing=2))
    add("Next objective", "]", partial(turn_turret, 1), real)
    add("Previous objective", "[", partial(turn_turret, -1), real)
    window.commands.separate("Microscope")
    choose = add("Camera…", "Ctrl+K", choose_camera)
    scale = add("Calibrate the scale…", "", dialog(camera_forms.CalibrateScale), real)
    colour = add("Calibrate white balance and shading…", "", dialog(camera_forms.CalibrateColour), real)
    bench.live_view.set_up.addLayout(
        row(tool(choose), tool(scale, "Set scale"), tool(colour, "Set white"), None, spacing=2)
    )
    window.commands.separate("Microscope")
    for key, (x, y) in {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}.items():
        add(
            f"Move the virtual stage {key.lower()}",
            key,
            partial(nudge, x, y),
            lambda: live() and microscope.stage,
            repeats=True,
        )


def _review(window: Window) -> None:
    bench, add = window.bench, partial(window.commands.add, "Review")
    review, viewer = bench.review, bench.viewer

    def looking() -> bool:
        return window.at_bench() and bool(viewer.shown)

    def deciding() -> bool:
        return looking() and window.session.can_edit(Role.PATHOLOGIST)

    def on_cells() -> bool:
        return deciding() and bool(viewer.selection)

    add("Next cell", "Right", partial(review.step, 1), looking, repeats=True)
    add("Previous cell", "Left", partial(review.step, -1), looking, repeats=True)
    window.commands.separate("Review")
    accept = tool(add("Accept the cell's suggestion", "Return", review.accept_cells, on_cells), "Accept ↵")
    kinds = [
        tool(
            add(f"Cell is {kind_title(kind)}", key, partial(review.decide_cells, kind), on_cells),
            f"{title} {key}",
        )
        for (kind, key), title in zip(KIND_KEYS.items(), _SHORT_KINDS, strict=True)
    ]
    window.commands.separate("Review")
    accept_field = add("Accept the field's suggestion", "Shift+Return", review.accept_field, deciding)
    decide_field = add("Decide on the field…", "F", review.ask_field, deciding)
    undo = add(
        "Undo", "Ctrl+Z", review.undo, lambda: window.at_bench() and window.session.can_edit(Role.PATHOLOGIST)
    )
    viewer.top.addLayout(row(tool(accept_field, "Accept field"), tool(decide_field, "Decide (F)"), spacing=2))
    for line in ([accept, kinds[0], kinds[5], tool(undo)], kinds[1:5]):
        for widget in line:
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            styled(widget, scale=0.85)
        viewer.decide_cells.addLayout(row(*line, spacing=2))


def _settings(window: Window) -> None:
    session, add = window.session, partial(window.commands.add, "Settings")
    administers = partial(session.has_role, Role.ADMINISTRATOR)

    def with_stored(read: Callable[..., T], form: Callable[..., Form]) -> Callable[[], None]:
        return partial(
            _after_reading, window, partial(read, session.database), partial(form, window, session)
        )

    def show_keys() -> None:
        rows = [
            [key_title(action.data()), title]
            for title, action in window.commands.by_title.items()
            if action.data()
        ]
        case_forms.table_dialog(window, session, "Keys", ["Key", "Command"], rows).open()

    add("Models", "Ctrl+T", lambda: window.show_page(window.models))
    add("This bench…", "", lambda: settings_forms.BenchForm(window, session).open())
    add("Your password…", "", lambda: settings_forms.PasswordForm(window, session).open())
    add("Laboratory…", "", with_stored(accounts.read_laboratory, settings_forms.LaboratoryForm), administers)
    add("Accounts…", "", with_stored(accounts.list_accounts, settings_forms.AccountsForm), administers)
    add("Export for research…", "", lambda: ExportResearch(window, session).open(), administers)
    window.commands.add("Help", "Keys", "F1", show_keys)
