from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from plot.pictures import MARKS, chart_of, pixels
from plot.screen import limits, painted_text, plot_area, texts
from PySide6.QtCore import QRectF

from resample_gui.plot.lettering import LINE
from resample_gui.report.chart import Axis, Boxes, Chart, Line, Panel, Points

WORDS = "a rather long name for something that a user typed in "
CROWDED = {
    "long text": chart_of(Line([1], [1], label=WORDS * 3), title=WORDS * 4, x=Axis(WORDS * 3), y=Axis(WORDS * 3)),
    "one long word": chart_of(Line([1], [1], label="w" * 200), title="w" * 200, x=Axis("w" * 200), y=Axis("w" * 200)),
    "many series": chart_of(*(Line([1], [1], label=f"Series {number}") for number in range(200))),
    "wide numbers": chart_of(x=Axis("x", (1_000_000, 1_000_001)), y=Axis("y", (-1e-9, 1e-9))),
    "dates": chart_of(x=Axis("x", (0, 200_000), dates=True), y=Axis("y", (0, 9e6), dates=True)),
    "panels": Chart("", WORDS, Axis(WORDS, (0, 2e5)), Axis(WORDS), panels=[Panel(WORDS, [])] * 2),
    "rows of panels": Chart("", "", Axis(), Axis(), panels=[Panel("A", [], Axis("x"), Axis("y", (0, 5000)))] * 4),
    **{
        f"{count} names": chart_of(x=axis, y=axis)
        for count in (2, 6, 300)
        for axis in [Axis("", (0, count - 1), [(at, f"{WORDS}{at}") for at in range(count)])]
    },
}


@pytest.mark.parametrize("size", [(340, 300), (640, 400), (1200, 300)], ids=str)
@pytest.mark.parametrize("name", CROWDED)
def test_no_text_is_cut_off_or_covers_other_text_or_the_plot(view, name, size):
    view.resize(*size)
    view.show_chart(CROWDED[name])
    boxes = [box for _, box in painted_text(view)] + [plot_area(view, panel) for panel in range(len(view.panels))]
    assert len(boxes) > 3
    assert all(QRectF(0, 0, *size).contains(box) for box in boxes)
    assert not any(first.intersects(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (Axis(limits=(0.5, 10.5), whole_numbers=True), "1 2 3 4 5 6 7 8 9 10"),
        (Axis(limits=(0.9, 2.1), whole_numbers=True), "1 2"),
        (Axis(limits=(-0.2, 0.5)), "−0.2 −0.1 0.0 0.1 0.2 0.3 0.4 0.5"),
        (Axis(limits=(0, 30_000)), "0 5,000 10,000 15,000 20,000 25,000 30,000"),
        (Axis(limits=(2000, 2030)), "2000 2005 2010 2015 2020 2025 2030"),
        (Axis(limits=(0, 3e30)), "0 5e29 1e30 1.5e30 2e30 2.5e30 3e30"),
        (Axis(limits=(0.01, 1000), log=True), "0.01 0.1 1 10 100 1000"),
        (Axis(limits=(1, 50), log=True), "1 2 5 10 20 50"),
        (Axis(limits=(0, 3), ticks=[(1, "a"), (2, "b"), (9, "c")], reversed=True), "b a"),
    ],
)
def test_ticks_are_round_numbers_without_prefixes(view, axis, expected):
    view.resize(640, 400)
    view.show_chart(chart_of(title="", x=axis, y=Axis(ticks=())))
    assert texts(view) == expected.split()


@pytest.mark.parametrize("axis", [Axis(limits=(1, 50)), Axis(limits=(1, 50), log=True, reversed=True)], ids=repr)
def test_a_tick_label_stands_at_its_value(view, axis):
    view.show_chart(chart_of(x=axis, y=axis))
    beside, beneath = sorted((box.center() for text, box in painted_text(view) if text == "20"), key=lambda at: at.x())
    at = view.position_of(20, 20)
    assert (beneath.x(), beside.y()) == pytest.approx((at.x(), at.y()), abs=2)


def test_the_lines_of_a_tick_label_are_spaced_as_the_layout_assumes(view):
    view.show_chart(chart_of(title="", x=Axis(ticks=()), y=Axis(limits=(0, 2), ticks=[(1, WORDS)])))
    tops = [box.top() for _, box in painted_text(view)]
    assert len(tops) > 1 and np.diff(tops) == pytest.approx(LINE)


def test_a_crowded_list_keeps_its_first_label(view):
    y = Axis(limits=(0.5, 40.5), ticks=[(fold, f"Fold {fold}") for fold in range(1, 41)], reversed=True)
    view.show_chart(chart_of(y=y))
    assert "Fold 1" in texts(view) and "Fold 2" not in texts(view)


def test_marks_with_one_label_share_a_legend_entry(view):
    view.show_chart(chart_of(Line([1], [1], label="Mean"), Points([1], [1], label="Mean")))
    assert texts(view).count("Mean") == 1


@pytest.mark.parametrize("name", MARKS)
def test_the_legend_shows_a_sample_beside_its_label(view, name):
    view.show_chart(chart_of(replace(MARKS[name], label="Name"), x=Axis(limits=(50, 60)), y=Axis(limits=(50, 60))))
    label = dict(painted_text(view))["Name"]
    red, green, _ = pixels(view.grab().toImage()).transpose(2, 0, 1)
    rows, columns = np.nonzero(red - green > 60)
    assert (rows.mean(), columns.mean()) == pytest.approx((label.center().y(), label.left() - 17), abs=3)


def test_an_axis_covers_the_marks_and_bars_stand_on_it(view):
    view.show_chart(chart_of(Boxes([2, 3], [3, 4], 0, [5, 9]), x=Axis(), y=Axis()))
    assert limits(view) == pytest.approx((1.92, 4.08, 0, 9.36))
