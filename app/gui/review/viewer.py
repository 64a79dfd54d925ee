"""Shows a stored field: its verdict above, the picture, and the three groups of cells beside it."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QToolButton, QWidget

from app.cases.drafting import decision_text
from app.cases.reading import Case
from app.gui.canvas import Canvas
from app.gui.review.cell_card import CellCard
from app.gui.review.gallery import Group
from app.gui.review.shown import Shown, Step, overlay_picture
from app.gui.session import Session
from app.gui.tasks import Latest
from app.gui.widgets import (
    LIT_WHEN_ON,
    VERDICT_COLOURS,
    Chip,
    OneLine,
    column,
    having,
    label,
    panel,
    row,
    styled,
)
from app.words import local_time
from models.card import caption
from models.classes import REVIEW_REASONS, Outcome

SIDE_PANEL_WIDTH = 330
_CLOSE_UP_UM = 190.0


class Viewer(QWidget):
    selection_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown: Shown | None = None
        self.selection: list[int] = []
        self._outlined = True
        self._steps = Latest(session.viewing)
        self._overlays = Latest(session.viewing)
        self._build()
        self._redraw = QTimer(self, singleShot=True, interval=25)
        self._redraw.timeout.connect(self._draw_overlay)
        self.canvas.view_changed.connect(self._redraw.start)
        for group in self.groups:
            group.picked.connect(self.select)

    def _build(self) -> None:
        self.verdict = Chip()
        self.decision = Chip()
        self.canvas = Canvas()
        self.card = CellCard()
        self.reason = OneLine()
        self.facts = styled(OneLine(), scale=0.9, quiet=True)
        self.limits = label(scale=0.85, wrap=True)
        self.groups = (
            Group("Cancer", (Outcome.CANCER,), expanded=True),
            Group("Needs review", REVIEW_REASONS, expanded=True),
            Group("Normal (level one)", (Outcome.LEVEL_ONE_NORMAL,), expanded=False),
        )
        self.steps = QButtonGroup(self)
        for number, step in enumerate(Step):
            button = having(QToolButton(), text=step.value, checkable=True, checked=not number)
            having(
                button, focusPolicy=Qt.FocusPolicy.NoFocus, toolTip="Next step (V)", styleSheet=LIT_WHEN_ON
            )
            self.steps.addButton(button, number)
        self.steps.idClicked.connect(self._draw_step)
        self.tools = row(row(*self.steps.buttons(), spacing=0), None)
        self.decide_cells = column(spacing=3)
        self.top = row(self.verdict, self.reason, self.decision)
        self.top.setStretch(1, 1)
        spare = QWidget()
        spare.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        side = panel(column(*self.groups, spare, self.card, self.decide_cells, self.limits, spacing=4))
        side.setFixedWidth(SIDE_PANEL_WIDTH)
        self.setLayout(row(column(self.top, self.canvas, self.tools, self.facts, spacing=4), side))

    def show_field(self, shown: Shown | None) -> None:
        before, self.shown = self.shown, shown
        same_image = bool(before and shown and before.image is shown.image)
        same_cells = bool(same_image and before and shown and before.field.result_id == shown.field.result_id)
        for group in self.groups:
            group.show_cells(shown)
        if not same_cells:
            self._overlays.cancel()
            self.canvas.show_overlay(None)
            self._draw_step()
        if not same_image:
            self.canvas.fit()
        self.select(self.selection if same_cells else [], centre=False)
        self._describe()
        self._draw_overlay()

    def select(self, cells: list[int], *, centre: bool = True) -> None:
        self.selection, shown = cells, self.shown
        for group in self.groups:
            group.select(cells)
        self.card.show_cells(shown, cells)
        self.canvas.highlight([shown.outlines[cell] for cell in cells] if shown else [])
        if centre and len(cells) == 1 and shown and shown.reviewed:
            analysis = shown.reviewed.analysis
            x, y = analysis.centres_px[cells[0]]
            self.canvas.centre_on(x, y, analysis.in_pixels(_CLOSE_UP_UM))
        self.selection_changed.emit()

    def set_outlined(self, outlined: bool) -> None:
        self._outlined = outlined
        self._draw_overlay()

    def next_step(self) -> None:
        self.steps.button((self.steps.checkedId() + 1) % len(Step)).click()

    def _draw_step(self) -> None:
        shown, step = self.shown, list(Step)[self.steps.checkedId()]
        self._steps.cancel()
        um_per_px = shown.image.origin.um_per_px if shown else None
        self.canvas.show_image(shown.image.rgb if shown else None, um_per_px)
        if shown and step is not Step.ORIGINAL:
            self._steps.run(lambda: shown.at_step(step), lambda rgb: self.canvas.show_image(rgb, um_per_px))

    def _draw_overlay(self) -> None:
        if not (shown := self.shown) or not self._outlined:
            self._overlays.cancel()
            self.canvas.show_overlay(None)
            return
        area = self.canvas.visible_area()
        zoom = self.canvas.screen_zoom()
        density = self.devicePixelRatioF()
        self._overlays.run(
            lambda: overlay_picture(shown.outlines, shown.looks, area, zoom, density),
            lambda picture: self.canvas.show_overlay(picture, area),
        )

    def _describe(self) -> None:
        shown, case = self.shown, self._session.case
        summary = shown.field.summary if shown else None
        if summary:
            self.verdict.set(summary.headline, VERDICT_COLOURS[summary.verdict])
        else:
            self.verdict.set("Not analysed yet" if shown else "")
        self.reason.setText(summary.reason or "" if summary else "")
        self.limits.setText(caption(summary.model, summary.limits) if summary else "")
        decided = decision_text(shown.field.decisions) if shown else ""
        self.decision.set(f"✓ {decided}" if shown and shown.field.decisions.on_field else decided)
        self.facts.setText("  ·  ".join(_facts(shown, case)) if shown and case else "")


def _facts(shown: Shown, case: Case) -> list[str]:
    origin, summary = shown.image.origin, shown.field.summary
    tumour, nuclei = shown.reviewed.tumour_count() if shown.reviewed else (0, 0)
    facts = [
        f"Field {shown.field.number}",
        case.slide_title(shown.field.slide_id),
        f"tumour nuclei {tumour / nuclei:.0%} ({tumour:,} of {nuclei:,})" if nuclei else "",
        summary.scale if summary else "",
        origin.objective or "",
        local_time(origin.time),
        origin.source,
    ]
    return [fact for fact in facts if fact]
