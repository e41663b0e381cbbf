from itertools import combinations

import pytest
from plot.pictures import chart_of
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QTransform

from resample_gui.plot.figure import lay_out
from resample_gui.plot.lettering import EM, LINE, font
from resample_gui.report.chart import Axis, Boxes, Line, Points

pytestmark = pytest.mark.usefixtures("qapp")

WORDS = "a rather long name for something that a user typed in "
CROWDED = {
    "long text": chart_of(Line([1], [1], label=WORDS * 3), title=WORDS * 4, x=Axis(WORDS * 3), y=Axis(WORDS * 3)),
    "one long word": chart_of(Line([1], [1], label="w" * 200), title="w" * 200, x=Axis("w" * 200), y=Axis("w" * 200)),
    "many series": chart_of(*(Line([1], [1], label=f"Series {number}") for number in range(200))),
    "wide numbers": chart_of(x=Axis("x", (1_000_000, 1_000_001)), y=Axis("y", (-1e-9, 1e-9))),
    **{
        f"{count} names": chart_of(x=axis, y=axis)
        for count in (2, 6, 300)
        for axis in [Axis("", (0, count - 1), [(at, f"{WORDS}{at}") for at in range(count)])]
    },
}


def box_of(label):
    width = max(QFontMetricsF(font(label.bold)).horizontalAdvance(line) for line in label.lines)
    height = LINE * len(label.lines)
    box = QRectF(-label.across * width, -label.down * height, width, height)
    letters = box.adjusted(0, (LINE - EM) / 2, 0, (EM - LINE) / 2)
    return QTransform().translate(label.x, label.y).rotate(label.angle).mapRect(letters)


def texts_of(chart):
    return [" ".join(label.lines) for label in lay_out(chart, 640, 400).labels if label.lines]


@pytest.mark.parametrize("size", [(340, 300), (640, 400), (1200, 300)], ids=str)
@pytest.mark.parametrize("name", CROWDED)
def test_no_text_is_cut_off_or_covers_other_text_or_the_plot(name, size):
    figure = lay_out(CROWDED[name], *size)
    boxes = [box_of(label) for label in figure.labels if label.lines]
    assert all(QRectF(0, 0, *size).contains(box) for box in boxes)
    assert not any(first.intersects(second) for first, second in combinations([*boxes, figure.plot], 2))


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
def test_ticks_are_round_numbers_without_prefixes(axis, expected):
    assert texts_of(chart_of(title="", x=axis, y=Axis(ticks=()))) == expected.split()


def test_marks_with_one_label_share_a_legend_entry():
    assert texts_of(chart_of(Line([1], [1], label="Mean"), Points([1], [1], label="Mean"))).count("Mean") == 1


def test_an_axis_covers_the_marks_and_bars_stand_on_it():
    figure = lay_out(chart_of(Boxes([2, 3], [3, 4], 0, [5, 9]), x=Axis(), y=Axis()), 640, 400)
    assert (*figure.x.span, *figure.y.span) == pytest.approx((1.92, 4.08, 0, 9.36))
