import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from resample_gui.core.spec.reading import Reading
from resample_gui.gui.import_preview import ImportPreview


@pytest.fixture
def show(qtbot, tmp_path):
    def show(content=None, reading=None, name="data.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode())
        qtbot.addWidget(dialog := ImportPreview(tmp_path / name, reading))
        dialog.show()
        return settled(qtbot, dialog)

    return show


def settled(qtbot, dialog):
    qtbot.waitUntil(lambda: dialog.messages.toPlainText() != "Reading…")
    return dialog


def choose(qtbot, dialog, name, value):
    box = dialog.boxes[name]
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())
    settled(qtbot, dialog)


def first_row(dialog):
    model = dialog.rows.model()
    return [model.index(0, column).data() for column in range(model.columnCount())]


def test_lines_stand_beside_the_table_as_plain_text(show):
    dialog = show("<b>Title</b>\nname;x\n<i>a</i>;1,5\nb;2\n")
    assert "1 │ <b>Title</b>" in dialog.lines.toPlainText()
    assert "<b>Title</b>" in dialog.messages.toPlainText()
    assert first_row(dialog) == ["<i>a</i>", "1.5"]
    assert dialog.boxes["separator"].currentText() == "Automatic: Semicolon"
    assert dialog.header_row.text() == "Automatic: line 2"
    assert dialog.reading == Reading()


def test_choices_change_the_table_and_join_those_passed_in(show, qtbot):
    dialog = show("a\tb\nx\t1,234\ny\t2,345\n", Reading(filter=("b > 2",)))
    assert first_row(dialog) == ["x", "1234"]
    choose(qtbot, dialog, "decimal", ",")
    dialog.header_row.setValue(2)
    assert first_row(settled(qtbot, dialog)) == ["y", "2.345"]
    qtbot.mouseClick(dialog.open_button, Qt.MouseButton.LeftButton)
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.reading == Reading(filter=("b > 2",), decimal=",", header_row=2)


def test_a_refusal_is_shown_with_its_fix(show, qtbot):
    dialog = show("x,y\n1,2\n3,4,5\n6,7\n")
    assert "Line 3" in dialog.messages.toPlainText()
    assert not dialog.open_button.isEnabled()
    qtbot.mouseClick(dialog.fix_button, Qt.MouseButton.LeftButton)
    assert settled(qtbot, dialog).open_button.isEnabled()
    assert dialog.reading.skip_long_rows


def test_a_workbook_offers_its_sheets_and_no_separator(show, qtbot, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        for name, start in (("One", 1), ("Two", 7)):
            pd.DataFrame({"x": [start, 2, 3]}).to_excel(writer, sheet_name=name, index=False)
    dialog = show(name="book.xlsx")
    assert not dialog.boxes["separator"].isVisible()
    choose(qtbot, dialog, "sheet", "Two")
    assert (first_row(dialog), dialog.reading.sheet) == (["7"], "Two")


def test_choices_about_columns_that_are_gone_are_dropped(show, qtbot):
    dialog = show("a,b\nc,b\n1,2\n3,4\n", Reading(header_row=1, kinds={"a": "category", "b": "category"}))
    dialog.header_row.setValue(2)
    assert settled(qtbot, dialog).reading == Reading(header_row=2, kinds={"b": "category"})
