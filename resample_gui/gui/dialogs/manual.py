"""The manual, read from the pages that come with the program."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from resample_gui.files.assets import MANUAL

PAGES = (
    "tutorial",
    "choosing-a-method",
    "lab-and-exercises",
    "learn",
    "the-window",
    "opening-files",
    "preparing-the-table",
    "cross-validation",
    "using-a-model",
    "intervals-and-tests",
    "groups-and-curves",
    "calibration",
    "command-line-and-api",
    "performance",
    "installing",
    "architecture",
)
_WIDEST_PICTURE = 720


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Markdown gives a picture no size, so a screenshot would run off the page."""
        if not (path := QUrl(name).path()).endswith(".png"):
            return super().loadResource(kind, name)
        ratio = self.devicePixelRatioF()
        picture = QImage(str(MANUAL / path)).scaledToWidth(
            round(_WIDEST_PICTURE * ratio), Qt.TransformationMode.SmoothTransformation
        )
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Resample manual")
        self._paths = [MANUAL / f"{name}.md" for name in PAGES]
        self.contents, self.page = QListWidget(), _Page()
        self.contents.addItems(
            [path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in self._paths]
        )
        self.contents.setAccessibleName("Pages")
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 20)
        self.page.setAccessibleName("Page")
        self.page.setOpenExternalLinks(True)
        self.page.document().setDocumentMargin(14)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.page.sourceChanged.connect(self._followed)
        self.contents.setCurrentRow(0)
        layout = QHBoxLayout(self)
        layout.addWidget(self.contents)
        layout.addWidget(self.page)
        self.resize(self.contents.width() + _WIDEST_PICTURE + 80, 640)

    def _turn_to(self, row: int) -> None:
        if self.page.source().fileName() != self._paths[row].name:
            self.page.setSource(QUrl.fromLocalFile(self._paths[row]))

    def _followed(self, address: QUrl) -> None:
        if (name := address.fileName().removesuffix(".md")) in PAGES:
            self.contents.setCurrentRow(PAGES.index(name))
