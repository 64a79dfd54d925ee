"""A case's fields by number, each with a box to tick."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from app.cases.reading import Field


class FieldTicks(QListWidget):
    def __init__(self, fields: Sequence[Field], ticked: Collection[int]) -> None:
        super().__init__()
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setMaximumHeight(48)
        self._items = {field.id: QListWidgetItem(f"{field.number}  ", self) for field in fields}
        self.tick(ticked)

    @property
    def ticked(self) -> tuple[int, ...]:
        """Field ids."""
        return tuple(key for key, item in self._items.items() if item.checkState() is Qt.CheckState.Checked)

    def tick(self, field_ids: Collection[int]) -> None:
        for key, item in self._items.items():
            item.setCheckState(Qt.CheckState.Checked if key in field_ids else Qt.CheckState.Unchecked)
