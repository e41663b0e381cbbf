"""The editor of a list of columns."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget, QWidgetAction

from resample_gui.core.data.table import Table
from resample_gui.core.spec.fields import FieldSpec
from resample_gui.gui.state.form_rows import Options
from resample_gui.gui.widgets.basic import down, literal
from resample_gui.gui.widgets.editors import Editor
from resample_gui.gui.widgets.predictor_list import PredictorList

_ROWS_SHOWN = 12


class ColumnTicks(Editor):
    """A button that names them, and drops down a list to tick. An optional field may fall back on the `usual` ones."""

    def __init__(self, spec: FieldSpec) -> None:
        self.button, self.list, self.usual = QPushButton(), PredictorList(_ROWS_SHOWN), list[str]()
        super().__init__(spec, self.button)
        self.table, self._text = Table(()), ""
        self.menu, holder, content = QMenu(self), QWidgetAction(self), QWidget()
        content.setLayout(down(self.list, margins=(8, 6, 8, 4)))
        holder.setDefaultWidget(content)
        self.menu.addAction(holder)
        if spec.optional:
            self.menu.addAction(spec.label("none")).triggered.connect(lambda: self.changed.emit(None, False))
        self.button.setMenu(self.menu)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.button.setStyleSheet("text-align: left; padding: 3px 5px")
        self.list.changed.connect(lambda names: self.changed.emit(names, False))

    def show_value(self, value: Any, options: Options) -> None:
        self.list.offer([self.table.column(name) for name, _ in options], self.usual if value is None else value)
        self._text = self.spec.label("none") if value is None else ", ".join(value) or "None"
        self._write()

    def _write(self) -> None:
        self.button.setText(
            literal(self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width() - 44))
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._write()
