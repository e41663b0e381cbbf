import numpy as np
import pytest
from plot.pictures import MARKS, chart_of, coloured
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPalette, QTextDocumentFragment, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QToolTip

from resample_gui.plot.theme import DARK, LIGHT
from resample_gui.plot.view import ChartView
from resample_gui.report.chart import Axis, Band, Boxes, Intervals, Line, Points, Rule, Texts

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def view(qtbot):
    view = ChartView()
    qtbot.addWidget(view)
    view.resize(500, 360)
    with qtbot.waitExposed(view):
        view.show()
    return view


def surface(view):
    return view.findChild(QGraphicsView).viewport()


def drawn_at(view, x, y):
    at = view.position_of(x, y)
    return coloured(view.grab().toImage(), view.theme.accent)[at.y() - 1 : at.y() + 2, at.x() - 1 : at.x() + 2].any()


def turn_wheel(qapp, view):
    at, buttons, keys = QPointF(view.position_of(5, 5)), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, view.mapToGlobal(at), QPoint(), QPoint(0, 240), buttons, keys, phase, False)
    qapp.sendEvent(surface(view), event)


def drag(qtbot, view, start, end, button=LEFT):
    start, end = view.position_of(*start), view.position_of(*end)
    qtbot.mousePress(surface(view), button, pos=start)
    for at in ((start + end) / 2, end):
        # pyqtgraph ignores moves that follow each other closely.
        qtbot.wait(20)
        qtbot.mouseMove(surface(view), at)
    qtbot.mouseRelease(surface(view), button, pos=end)


def tip(qapp, view, x, y):
    at = view.position_of(x, y)
    qapp.sendEvent(surface(view), QHelpEvent(QHelpEvent.Type.ToolTip, at, view.mapToGlobal(at)))
    return QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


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
    assert rows.min() >= view.figure.plot.top() - 1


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
    limits = (values[0], values[-1]) if values else None
    for axis in (Axis(), Axis(log=True), Axis(limits=(0, 1)), Axis(limits=limits, whole_numbers=True, reversed=True)):
        view.show_chart(chart_of(*marks, x=axis, y=axis))
        view.grab()
        assert np.isfinite(view.figure.x.span).all()
        assert view.figure.plot.width() > 300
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
    low, high = zoomed = view.figure.x.span
    assert 0 < low < 5 < high < 10
    view.show_chart(chart_of(MARKS["dot"], title="Later", x=Axis("across", (0, 50))))
    assert view.figure.x.span == zoomed
    view.show_chart(chart_of(MARKS["dot"], x=Axis("another", (0, 50))))
    assert view.figure.x.span == (0, 50)


def test_drags_zoom_and_pan_and_a_double_click_resets(view, qtbot):
    view.show_chart(chart_of(MARKS["line"]))
    drag(qtbot, view, (2, 8), (6, 4))
    assert (*view.figure.x.span, *view.figure.y.span) == pytest.approx((2, 6, 4, 8), abs=0.1)
    drag(qtbot, view, (5, 6), (4, 6), Qt.MouseButton.MiddleButton)
    assert view.figure.x.span == pytest.approx((3, 7), abs=0.1)
    qtbot.mouseDClick(surface(view), LEFT, pos=QPoint(250, 150))
    qtbot.mouseRelease(surface(view), LEFT, pos=QPoint(250, 150))
    assert view.figure.x.span == (0, 10)


def test_the_keyboard_zooms_pans_and_resets(view, qtbot):
    view.show_chart(chart_of(MARKS["line"]))
    for key, span in [(Qt.Key.Key_Plus, (1, 9)), (Qt.Key.Key_Right, (1.8, 9.8)), (Qt.Key.Key_Home, (0, 10))]:
        qtbot.keyClick(view, key)
        assert view.figure.x.span == pytest.approx(span)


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
