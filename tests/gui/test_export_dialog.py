import pytest
from plot.pictures import MARKS, chart_of, coloured
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QMessageBox

from resample_gui.gui.dialogs.export_dialog import ExportDialog
from resample_gui.plot.images import Page
from resample_gui.plot.theme import LIGHT

CHARTS = [chart_of(name="Error curve"), chart_of(MARKS["boxes"], name="Fit: a/b"), chart_of(name="fit a b")]


@pytest.fixture
def open_dialog(qtbot, tmp_path):
    def opened(protect=None):
        dialog = ExportDialog(CHARTS, 1, tmp_path, protect, None)
        qtbot.addWidget(dialog)
        dialog.show()
        return dialog

    return opened


@pytest.fixture
def save_as(monkeypatch):
    def save(dialog, path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        dialog.save_button.click()

    return save


def answer(monkeypatch, button):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton[button])


def test_the_saved_image_has_the_size_typed_in_inches(open_dialog, save_as, tmp_path):
    dialog = open_dialog()
    dialog.page_form.unit_box.setCurrentText("inches")
    for name, value in {"width": 4, "height": 3, "dpi": 100}.items():
        dialog.page_form.numbers[name].setValue(value)
    save_as(dialog, tmp_path / "figure 1.2")
    image = QImage(str(tmp_path / "figure 1.2.png"))
    assert image.size().toTuple() == (400, 300)
    assert coloured(image, LIGHT.accent).any()


def test_edited_labels_stay_with_their_chart_and_the_typed_ending_sets_the_format(
    open_dialog, save_as, qtbot, tmp_path
):
    dialog = open_dialog()
    for edit, text in [(dialog.title_edit, "Figure 1"), (dialog.x_edit, "Dose"), (dialog.y_edit, "Effect")]:
        edit.selectAll()
        qtbot.keyClicks(edit, text)
    dialog.chart_box.setCurrentIndex(0)
    assert dialog.title_edit.text() == "A title"
    dialog.chart_box.setCurrentIndex(1)
    save_as(dialog, tmp_path / "figure.SVG")
    svg = (tmp_path / "figure.SVG").read_text(encoding="utf-8")
    assert all(f">{text}</text>" in svg for text in ("Figure 1", "Dose", "Effect"))


def test_the_preview_shows_the_chosen_chart(open_dialog):
    dialog = open_dialog()
    assert coloured(dialog.preview.grab().toImage(), LIGHT.accent).any()
    dialog.chart_box.setCurrentIndex(0)
    assert not coloured(dialog.preview.grab().toImage(), LIGHT.accent).any()


def test_export_all_gives_each_chart_a_file_and_asks_before_replacing(open_dialog, monkeypatch, tmp_path):
    dialog, old = open_dialog(), tmp_path / "error-curve.pdf"
    old.write_bytes(b"mine")
    dialog.format_box.setCurrentText("PDF document")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    answer(monkeypatch, "No")
    dialog.all_button.click()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
    answer(monkeypatch, "Yes")
    dialog.all_button.click()
    starts = {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()}
    assert starts == dict.fromkeys(["error-curve.pdf", "fit-a-b.pdf", "fit-a-b-2.pdf"], b"%PDF")


def test_copy_puts_the_image_on_the_clipboard(open_dialog, qapp):
    dialog = open_dialog()
    dialog.copy_button.click()
    assert qapp.clipboard().image().size().toTuple() == (1890, 1181)
    qapp.clipboard().clear()


def test_errors_appear_in_the_dialog(open_dialog, save_as, tmp_path):
    data = tmp_path / "data.png"
    data.write_bytes(b"rows")
    dialog = open_dialog(protect=data)
    save_as(dialog, data)
    assert "is the data file" in dialog.message.text()
    save_as(dialog, tmp_path / "missing" / "figure.png")
    assert "folder does not exist" in dialog.message.text()
    assert dialog.isVisible()
    assert data.read_bytes() == b"rows"


def test_the_page_is_remembered_and_changing_units_does_not_alter_it(open_dialog, qtbot):
    first = open_dialog()
    first.page_form.preset_box.setCurrentText("Single column")
    first.page_form.unit_box.setCurrentText("inches")
    first.format_box.setCurrentText("SVG drawing")
    qtbot.keyClick(first, Qt.Key.Key_Escape)
    second = open_dialog()
    form = second.page_form
    assert (form.page, second.format) == (Page(8.5, 6.5, 300, 7), "svg")
    assert (form.preset_box.currentText(), form.numbers["width"].text()) == ("Single column", "3.35 inches")
    form.numbers["width"].setValue(0)
    assert (form.preset_box.currentText(), form.page.width) == ("Custom", 3)


def test_damaged_settings_give_the_default_page(open_dialog):
    open_dialog().reject()
    QSettings().setValue("export/width", "-4")
    assert open_dialog().page_form.page == Page()


def test_the_dialog_fits_a_small_screen_and_tab_reaches_each_named_field_in_order(open_dialog, qtbot):
    dialog = open_dialog()
    assert dialog.width() <= 1280
    assert dialog.height() <= 660
    dialog.chart_box.setFocus()
    names = []
    for _ in range(11):
        names.append(dialog.focusWidget().accessibleName())
        qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab)
    assert ", ".join(names) == "Plot, Title, X axis, Y axis, Size, Units, Width, Height, Font size, Resolution, Format"
