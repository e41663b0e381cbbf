from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from plot.pictures import MARKS, chart_of, coloured, pixels
from plot.screen import LEFT, drag, drawn_at, limits, plot_area, surface, texts, tip, turn_wheel
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from resample_gui.plot.theme import DARK, LIGHT
from resample_gui.report.chart import Axis, Band, Boxes, Intervals, Line, Panel, Points, Rule, Texts


@pytest.mark.parametrize("name", MARKS)
def test_a_mark_is_drawn_at_its_values(view, name):
    view.show_chart(chart_of(MARKS[name]))
    assert drawn_at(view, 5, 5)
    assert not drawn_at(view, 2, 8)


def test_no_chart_leaves_a_blank(view):
    view.show_chart(chart_of(MARKS["line"]))
    view.show_chart(None)
    assert view.chart is None
    assert coloured(view.grab().toImage(), LIGHT.background).all()


@pytest.mark.parametrize("gap", [np.nan, np.inf])
@pytest.mark.parametrize("width", [1.2, 4])
def test_a_value_that_is_not_finite_breaks_a_line(view, gap, width):
    view.show_chart(chart_of(Line([1, 3, 5, 7, 9], [5, 5, gap, 5, 5], width, colour="accent")))
    view.set_magnification(2)
    assert [drawn_at(view, x, 5) for x in (2, 4, 6, 8)] == [True, False, False, True]


def test_a_line_to_a_distant_point_keeps_its_slope_and_stays_in_the_plot(view):
    view.show_chart(chart_of(Line([0, 1e30], [0, 2e30], width=4, colour="accent")))
    assert drawn_at(view, 4, 8)
    rows, _ = np.nonzero(coloured(view.grab().toImage(), LIGHT.accent))
    assert rows.min() >= plot_area(view).top() - 1


def test_bars_from_zero_reach_the_edge_of_a_log_axis(view):
    marks = Boxes(1, 2, 0, 100, colour="accent"), Intervals([5], [-1], [np.inf], width=4, colour="accent")
    view.show_chart(chart_of(*marks, y=Axis(limits=(1, 1e4), log=True)))
    assert all(drawn_at(view, *at) for at in [(1.5, 1.2), (1.5, 90), (5, 1.2), (5, 9000)])
    assert not drawn_at(view, 1.5, 150)


AWKWARD = [[], [np.nan], [np.inf, -np.inf], [3, 3], [0], [1, 1e30], [-1.7e308, 1.7e308], [5e-324, 0], [1, 1 + 2e-16]]


@pytest.mark.parametrize("values", AWKWARD, ids=str)
def test_awkward_values_draw_without_complaint(view, qtlog, values):
    same = [values] * 4
    marks = [Line(*same[:2]), Points(*same[:2]), Intervals(*same[:3]), Band(*same[:3]), Boxes(*same, label="a")]
    marks += [Texts(values, values, ["a"] * len(values)), *map(Rule, values)]
    ends = (values[0], values[-1]) if values else None
    axes = [Axis(), Axis(log=True), Axis(dates=True), Axis(limits=(0, 1))]
    for axis in [*axes, Axis(limits=ends, whole_numbers=True, reversed=True)]:
        view.show_chart(chart_of(*marks, x=axis, y=axis))
        view.grab()
        assert np.isfinite(limits(view)[:2]).all()
        assert plot_area(view).width() > 300
    assert not [record for record in qtlog.records if "QPaint" in record.message]


def test_a_click_reports_the_point_even_under_another_mark(view, qtbot):
    view.show_chart(chart_of(Points([2, 5], [2, 5], picks=[10, 11]), Points([5], [5], size=16, symbol="ring")))
    picks = []
    view.picked.connect(picks.append)
    for at in [(5, 5), (8, 2), (2, 2)]:
        qtbot.mouseClick(surface(view), LEFT, pos=view.position_of(*at))
    assert picks == [11, 10]


def test_hover_gives_the_tip_as_plain_text_or_else_the_coordinates(view, qapp):
    view.show_chart(chart_of(Points([2], [2], tips=["<b>a&b\nnext"]), Points([7.25], [3.5])))
    assert tip(qapp, view, 2, 2) == "<b>a&b\nnext"
    assert tip(qapp, view, 7.25, 3.5) == "across: 7.25\nup: 3.5"
    readings = [float(line.split()[1]) for line in tip(qapp, view, 4, 8).splitlines()]
    assert readings == pytest.approx([4, 8], abs=0.05)


def test_a_zoom_survives_streaming_but_not_another_chart(view, qapp):
    view.show_chart(chart_of(MARKS["line"]))
    turn_wheel(qapp, view)
    low, high = zoomed = limits(view)[:2]
    assert 0 < low < 5 < high < 10
    view.show_chart(chart_of(MARKS["dot"], title="Later", x=Axis("across", (0, 50))))
    assert limits(view)[:2] == zoomed
    view.show_chart(chart_of(MARKS["dot"], x=Axis("another", (0, 50))))
    assert limits(view)[:2] == (0, 50)


def test_drags_zoom_and_pan_and_a_double_click_resets(view, qtbot):
    view.show_chart(chart_of(MARKS["line"]))
    drag(qtbot, view, (2, 8), (6, 4))
    assert limits(view) == pytest.approx((2, 6, 4, 8), abs=0.1)
    drag(qtbot, view, (5, 6), (4, 6), Qt.MouseButton.MiddleButton)
    assert limits(view)[:2] == pytest.approx((3, 7), abs=0.1)
    qtbot.mouseDClick(surface(view), LEFT, pos=QPoint(250, 150))
    qtbot.mouseRelease(surface(view), LEFT, pos=QPoint(250, 150))
    assert limits(view)[:2] == (0, 10)


def test_the_keyboard_zooms_pans_and_resets(view, qtbot):
    view.show_chart(chart_of(MARKS["line"]))
    for key, span in [(Qt.Key.Key_Plus, (1, 9)), (Qt.Key.Key_Right, (1.8, 9.8)), (Qt.Key.Key_Home, (0, 10))]:
        qtbot.keyClick(view, key)
        assert limits(view)[:2] == pytest.approx(span)


def test_a_right_click_opens_no_menu(view, qtbot, qapp):
    view.show_chart(chart_of(MARKS["line"]))
    qtbot.mouseClick(surface(view), Qt.MouseButton.RightButton, pos=view.position_of(5, 5))
    assert qapp.activePopupWidget() is None


def test_magnification_enlarges_marks(view):
    view.show_chart(chart_of(MARKS["dot"]))
    before = coloured(view.grab().toImage(), LIGHT.accent).sum()
    view.set_magnification(2)
    assert coloured(view.grab().toImage(), LIGHT.accent).sum() == pytest.approx(4 * before, rel=0.2)
    assert drawn_at(view, 5, 5)


def test_the_view_follows_the_application_into_the_dark(view, qapp, request):
    view.show_chart(chart_of(MARKS["dot"]))
    request.addfinalizer(lambda: qapp.setPalette(QPalette()))
    qapp.setPalette(QPalette(QColor("#303030")))
    qapp.processEvents()
    assert view.grab().toImage().pixelColor(2, 2).name() == DARK.background
    assert drawn_at(view, 5, 5)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("line", pg.PlotCurveItem),
        ("dot", pg.ScatterPlotItem),
        ("upright interval", pg.ErrorBarItem),
        ("boxes", pg.BarGraphItem),
        ("band", pg.FillBetweenItem),
        ("lying rule", pg.InfiniteLine),
        ("text", pg.TextItem),
    ],
)
def test_a_mark_is_drawn_by_pyqtgraphs_own_item(view, name, kind):
    view.show_chart(chart_of(MARKS[name]))
    assert drawn_at(view, 5, 5)
    for item in view.canvas.scene().items():
        if isinstance(item, kind):
            item.hide()
    assert not drawn_at(view, 5, 5)


def test_a_chart_leaves_nothing_behind_for_the_next(view):
    simple = chart_of(Points([5], [5], label="One"), Texts([3], [3], ["a"]), Intervals([5], [3], [7]))
    view.show_chart(simple)
    first = view.grab().toImage()
    marks = [replace(mark, label=name) for name, mark in reversed(MARKS.items())]
    marks += [Rule(50), Texts([1, 2], [1, 2], ["b", "c"])]
    view.show_chart(chart_of(*marks, title="Long " * 30, x=Axis("When", dates=True, reversed=True), y=Axis(log=True)))
    view.grab()
    view.show_chart(replace(simple, panels=[Panel("A", marks), Panel("B", marks)]))
    view.grab()
    view.show_chart(simple)
    assert view.grab().toImage() == first


def test_streaming_makes_no_new_items(view):
    def stream():
        for name, mark in MARKS.items():
            view.show_chart(chart_of(replace(mark, label=name), title=name))
        return set(view.canvas.scene().items())

    assert stream() == stream()


def test_later_marks_cover_earlier_ones(view):
    cover = Boxes(0, 10, 0, 10, colour="training")
    for mark in MARKS.values():
        view.show_chart(chart_of(mark, cover))
        assert not drawn_at(view, 5, 5)
        view.show_chart(chart_of(cover, mark))
        assert drawn_at(view, 5, 5)


@pytest.mark.parametrize("unit", [1e-40, 1e-9, 1e9, 1e40])
@pytest.mark.parametrize("kind", ["line", "dot", "interval", "rule", "text"])
def test_the_size_of_the_units_does_not_matter(view, kind, unit):
    low, middle, high = [unit], [5 * unit], [9 * unit]
    mark = {
        "line": Line(low + high, low + high, width=5),
        "dot": Points(middle, middle),
        "interval": Intervals(middle, low, high, width=5),
        "rule": Rule(5 * unit, upright=True, width=5, dash="solid"),
        "text": Texts(middle, middle, ["█"]),
    }[kind]
    axis = Axis(limits=(0, 10 * unit))
    view.show_chart(chart_of(replace(mark, colour="accent"), x=axis, y=axis))
    assert drawn_at(view, 5 * unit, 5 * unit)
    assert not drawn_at(view, 2 * unit, 8 * unit)


def test_a_point_on_the_edge_is_whole_and_one_beyond_it_is_not_drawn(view):
    def area(x):
        view.show_chart(chart_of(Points([x], [5], size=12, colour="accent")))
        return coloured(view.grab().toImage(), LIGHT.accent).sum()

    assert area(10) == pytest.approx(area(5), rel=0.1)
    assert area(10.05) == 0


def test_a_band_keeps_its_gaps_when_part_of_it_is_out_of_view(view):
    x = [-9, -8, -7, 1, 3, 5, 7, 9]
    view.show_chart(chart_of(Band(x, [4, 4, np.nan, 4, 4, np.nan, 4, 4], [6, 7, 6, 6, 6, 6, 6, 6], colour="accent")))
    assert [drawn_at(view, x, 5) for x in (0.5, 2, 5, 8)] == [False, True, False, True]


@pytest.mark.parametrize("at", [50, -50])
def test_a_rule_out_of_range_is_not_drawn_at_the_edge(view, at):
    view.show_chart(chart_of(Rule(at, colour="accent", dash="solid", width=3)))
    assert not coloured(view.grab().toImage(), LIGHT.accent).any()


@pytest.mark.parametrize("size", [(900, 380), (300, 600)])
def test_a_square_chart_is_square_and_central_in_any_view(view, size):
    view.resize(*size)
    view.show_chart(replace(chart_of(Line([0, 10], [0, 10])), square=True))
    view.grab()
    plot = plot_area(view)
    assert plot.width() == pytest.approx(plot.height(), abs=1) and plot.width() > 0.6 * min(size)
    assert plot.center().x() == pytest.approx(size[0] / 2, abs=40)


def test_users_text_is_never_read_as_markup(view):
    names = [f"<b>{number}&amp;<br>" for number in range(8)]
    marks = [Line([1], [1], label=names[0]), Texts([5], [5], [names[1]]), Rule(5, label=names[2])]
    x, y = Axis(names[3], (0, 10), [(5, names[4])]), Axis(names[5], (0, 10))
    view.show_chart(replace(chart_of(*marks, title=names[6], x=x, y=y), panels=[Panel(names[7], [])]))
    assert set(names) <= {text.strip() for text in texts(view)}


@pytest.mark.parametrize("name", ["line", "band", "boxes", "upright interval", "lying interval"])
def test_a_mark_is_cut_off_at_the_edge_of_the_plot(view, name):
    axis = Axis(limits=(4.5, 5.5))
    view.show_chart(chart_of(MARKS[name], x=axis, y=axis))
    rows, columns = np.nonzero(coloured(view.grab().toImage(), LIGHT.accent))
    drawn = QRectF(QPointF(columns.min(), rows.min()), QPointF(columns.max(), rows.max()))
    assert plot_area(view).adjusted(-1, -1, 1, 1).contains(drawn)


def test_the_screen_follows_a_new_chart_and_a_zoom_unasked(view, qapp):
    def on_screen():
        qapp.processEvents()
        return pixels(view.screen().grabWindow(view.winId()).toImage())

    for change in (lambda: view.show_chart(chart_of(MARKS["line"])), lambda: turn_wheel(qapp, view)):
        before = on_screen()
        change()
        assert (on_screen() != before).any()


def test_a_drag_with_shift_pans(view, qtbot):
    view.show_chart(chart_of(MARKS["line"]))
    start, end, shift = view.position_of(5, 5), view.position_of(4, 5), Qt.KeyboardModifier.ShiftModifier
    window = view.windowHandle()
    QTest.mousePress(window, LEFT, shift, start)
    for at in ((start + end) / 2, end):
        qtbot.wait(20)
        move = QMouseEvent(QEvent.Type.MouseMove, at, view.mapToGlobal(at), Qt.MouseButton.NoButton, LEFT, shift)
        QApplication.sendEvent(surface(view), move)
    QTest.mouseRelease(window, LEFT, shift, end)
    assert limits(view) == pytest.approx((1, 11, 0, 10), abs=0.1)


def test_the_arrow_keys_move_a_reversed_axis_the_way_they_point(view, qtbot):
    view.show_chart(chart_of(y=Axis("down", (0, 10), reversed=True)))
    qtbot.keyClick(view, Qt.Key.Key_Plus)
    qtbot.keyClick(view, Qt.Key.Key_Up)
    assert limits(view)[2:] == pytest.approx((0.2, 8.2))
