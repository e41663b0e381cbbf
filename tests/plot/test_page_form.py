"""Typing the size of an exported figure."""

import pytest
from PySide6.QtCore import QLocale, Qt

from resample_gui.plot.page_form import PageForm


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "fr_FR", "de_CH", "ar_EG"])
@pytest.mark.parametrize("typed", ["8,5", "8.5"])
@pytest.mark.parametrize("name", ["width", "font_size"])
def test_a_comma_and_a_point_both_mark_decimals(qtbot, locale, typed, name):
    form = PageForm()
    qtbot.addWidget(box := form.numbers[name])
    box.setLocale(QLocale(locale))
    box.selectAll()
    qtbot.keyClicks(box, typed)
    qtbot.keyClick(box, Qt.Key.Key_Return)
    assert getattr(form.page, name) == 8.5
    box.stepUp()
    assert 9 <= getattr(form.page, name) <= 9.5
