"""What an empty window shows."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from resample_gui.gui.documents import EXAMPLES, Documents
from resample_gui.gui.widgets.basic import Text, button


class Welcome(QWidget):
    def __init__(self, documents: Documents) -> None:
        super().__init__()
        self.open = button("Open a data file…", documents.choose)
        self.examples = {name: button(label, partial(documents.open_example, name)) for name, label in EXAMPLES.items()}
        self.learn = QPushButton("Learn: watch each method work, and test it against the truth")
        column = QWidget()
        layout = QVBoxLayout(column)
        layout.setSpacing(8)
        for part in (
            Text("Resample", scale=2.4, bold=True),
            Text("How well will a model predict new data? How sure is an estimate?", scale=1.15),
            Text(),
            self.open,
            Text("Or drop a CSV, Excel, SPSS, Stata or SAS file here, or paste cells from a spreadsheet."),
            Text(),
            Text("Examples", bold=True),
            *self.examples.values(),
            Text(),
            self.learn,
        ):
            layout.addWidget(part)
        for each in (self.open, self.learn, *self.examples.values()):
            each.setMinimumHeight(round(2.2 * each.fontMetrics().height()))
        column.setFixedWidth(max(each.sizeHint().width() for each in self.examples.values()) + 140)
        QVBoxLayout(self).addWidget(column, 0, Qt.AlignmentFlag.AlignCenter)
