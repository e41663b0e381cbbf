import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton

from resample_gui.core.spec.reading import Reading
from resample_gui.gui.dialogs.import_preview import ImportPreview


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
    qtbot.waitUntil(lambda: not dialog.busy)
    return dialog


def choose(qtbot, dialog, name, value):
    box = dialog.settings.boxes[name]
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())
    settled(qtbot, dialog)


def told(dialog):
    return " ".join(problem.message for problem in dialog.messages.problems)


def drag(qtbot, dialog, first, last):
    """From one cell to another, each given as its row and column."""
    grid, before = dialog.grid, dialog.reading
    start, end = (grid.visualRect(grid.model().index(*cell)).center() for cell in (first, last))
    qtbot.mousePress(grid.viewport(), Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(grid.viewport(), end)
    qtbot.mouseRelease(grid.viewport(), Qt.MouseButton.LeftButton, pos=end)
    qtbot.waitUntil(lambda: dialog.reading != before)
    return settled(qtbot, dialog)


def first_row(dialog):
    model = dialog.rows.model()
    return [model.index(0, column).data() for column in range(model.columnCount())]


def test_lines_stand_beside_the_table_as_plain_text(show):
    dialog = show("<b>Title</b>\nname;x\n<i>a</i>;1,5\nb;2\n")
    assert dialog.grid.model().index(0, 0).data() == "<b>Title</b>"
    assert "<b>Title</b>" in told(dialog)
    assert first_row(dialog) == ["<i>a</i>", "1.5"]
    assert dialog.settings.boxes["separator"].currentText() == "Automatic: Semicolon"
    assert dialog.settings.spins["header_row"].text() == "Automatic: 2"
    assert dialog.reading == Reading()


def test_choices_change_the_table_and_join_those_passed_in(show, qtbot):
    dialog = show("a\tb\nx\t1,234\ny\t2,345\n", Reading(filter=("b > 2",)))
    assert first_row(dialog) == ["x", "1234"]
    choose(qtbot, dialog, "decimal", ",")
    dialog.settings.spins["header_row"].setValue(2)
    assert first_row(settled(qtbot, dialog)) == ["y", "2.345"]
    qtbot.mouseClick(dialog.open_button, Qt.MouseButton.LeftButton)
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.reading == Reading(filter=("b > 2",), decimal=",", header_row=2)


def test_a_refusal_is_shown_with_its_fix(show, qtbot):
    dialog = show("x,y\n1,2\n3,4,5\n6,7\n")
    assert "Line 3" in told(dialog)
    assert not dialog.open_button.isEnabled()
    qtbot.mouseClick(dialog.messages.findChild(QPushButton), Qt.MouseButton.LeftButton)
    assert settled(qtbot, dialog).open_button.isEnabled()
    assert dialog.reading.skip_long_rows


def test_a_workbook_offers_its_sheets_and_no_separator(show, qtbot, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        for name, start in (("One", 1), ("Two", 7)):
            pd.DataFrame({"x": [start, 2, 3]}).to_excel(writer, sheet_name=name, index=False)
    dialog = show(name="book.xlsx")
    assert not dialog.settings.boxes["separator"].isVisible()
    choose(qtbot, dialog, "sheet", "Two")
    assert (first_row(dialog), dialog.reading.sheet) == (["7"], "Two")


def test_choices_about_columns_that_are_gone_are_dropped(show, qtbot):
    dialog = show("a,b\nc,b\n1,2\n3,4\n", Reading(header_row=1, kinds={"a": "category", "b": "category"}))
    dialog.settings.spins["header_row"].setValue(2)
    assert settled(qtbot, dialog).reading == Reading(header_row=2, kinds={"b": "category"})


BLOCKS = "x,y,\n1,2,\n3,5,\n,,\n,dose,mass\n,(mg),(g)\n,7,8\n,9,6\n,2,4\n"


def test_dragging_marks_the_table_and_then_its_header_rows(show, qtbot):
    dialog = show(BLOCKS)
    assert "Another table" in told(dialog)
    assert first_row(drag(qtbot, dialog, (4, 1), (8, 2))) == ["7", "8"]
    assert dialog.reading == Reading(range="B5:C9", separator="comma")
    dialog.marks_header.setChecked(True)
    drag(qtbot, dialog, (4, 1), (5, 2))
    assert dialog.reading == Reading(range="B5:C9", separator="comma", header_rows=2)
    assert list(dialog.seen.table.by_name) == ["dose (mg)", "mass (g)"]


def test_marking_only_a_header_reads_the_table_under_it(show, qtbot):
    dialog = show(BLOCKS)
    dialog.marks_header.setChecked(True)
    assert drag(qtbot, dialog, (4, 1), (5, 2)).reading.range == "B5:C"
    assert dialog.seen.table.rows == 3


def test_a_mistyped_range_is_explained_and_the_cells_stay(show, qtbot):
    dialog = show(BLOCKS)
    dialog.settings.range.setFocus()
    qtbot.keyClicks(dialog.settings.range, "B5-C9")
    qtbot.keyClick(dialog.settings.range, Qt.Key.Key_Return)
    assert "is not a range" in told(settled(qtbot, dialog))
    assert dialog.isVisible() and not dialog.open_button.isEnabled()
    assert drag(qtbot, dialog, (4, 1), (8, 2)).open_button.isEnabled()


def test_each_encoding_shows_how_it_spells_the_names(show, tmp_path):
    (tmp_path / "data.csv").write_bytes("масса\n1\n2\n".encode("cp1251"))
    box = show().settings.boxes["encoding"]
    assert box.itemText(box.findData("cp1251")).endswith("масса")
    assert box.itemText(box.findData("cp1252")).endswith("ìàññà")


def test_a_doubtful_file_opens_the_preview_and_its_warning_leads_back_there(app, tmp_path):
    (path := tmp_path / "blocks.csv").write_text(BLOCKS)
    shown = []
    app.on_dialog = lambda dialog: (shown.append(type(dialog)), dialog.reject())
    app.open(path)
    app.click(app.window.data_page.problems.findChild(QPushButton))
    assert shown == [ImportPreview] * 2


def test_an_import_choice_never_swaps_in_a_changed_file(app, auto):
    app.open(auto)
    rows = app.session.dataset.table.rows
    auto.write_text("".join(auto.read_text().splitlines(keepends=True)[:50]))
    app.session.apply_fix({"reading": {"kinds": {"origin": "category"}, "filter": ["mpg > 0"]}})
    table = app.settle().session.dataset.table
    assert (
        table.rows,
        table.column("origin").kind,
    ) == (rows, "category")
    app.session.apply_fix({"reading": {"header_row": 1}})
    assert app.settle().session.dataset.table.rows == rows
