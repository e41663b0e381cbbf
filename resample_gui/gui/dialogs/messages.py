"""Messages and questions. Their text is always plain, since it quotes the user's files."""

from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from resample_gui.core.problems import quoted
from resample_gui.gui.widgets.basic import literal

Icon = QMessageBox.Icon
DATA_FILES = (
    "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.ods *.sav *.zsav *.por *.dta *.sas7bdat *.xpt *.arff *.gz *.zip"
)


def ask(
    parent: QWidget | None, text: str, *answers: str, icon: Icon = Icon.Question, details: str = "", cancel: str = ""
) -> str | None:
    """The answer that is chosen, or None for Cancel. With no answers it only tells."""
    box = QMessageBox(
        icon, "Resample", text, QMessageBox.StandardButton.Cancel if answers else QMessageBox.StandardButton.Ok, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    buttons = [box.addButton(literal(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    if cancel:
        box.button(QMessageBox.StandardButton.Cancel).setText(cancel)
    if buttons:
        box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((answer for answer, each in zip(answers, buttons) if each is box.clickedButton()), None)


def tell(parent: QWidget | None, text: str) -> None:
    ask(parent, text, icon=Icon.Warning)


def last_folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def remember_folder(folder: Path) -> None:
    QSettings().setValue("folder", str(folder))


def file_to_open(parent: QWidget, title: str, filters: str) -> Path | None:
    if not (name := QFileDialog.getOpenFileName(parent, title, str(last_folder()), filters)[0]):
        return None
    remember_folder(Path(name).parent)
    return Path(name)


def data_to_open(parent: QWidget, title: str) -> Path | None:
    return file_to_open(parent, title, f"Data ({DATA_FILES});;All files (*)")


def file_to_save(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each suffix. One that the user leaves off is added."""
    filters = {f"{label} (*{suffix})": suffix for suffix, label in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(
        parent, title, str(last_folder() / f"{stem}{next(iter(kinds))}"), ";;".join(filters)
    )
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
        # The file dialog asked only about the name as it was typed.
        if path.exists() and not ask(parent, f'"{path.name}" already exists. Replace it?', "Replace"):
            return None
    remember_folder(path.parent)
    return path


def about_stopping(parent: QWidget, titles: list[str], can_copy: bool) -> Literal["stop", "copy", "cancel"]:
    text = f"{quoted(titles)} {'is' if len(titles) == 1 else 'are'} still running, and this change would stop that."
    answers = ["Change a copy", "Stop the run"] if can_copy else ["Stop the run"]
    answer = ask(parent, text, *answers)
    return "cancel" if answer is None else "stop" if answer == "Stop the run" else "copy"
