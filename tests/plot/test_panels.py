from dataclasses import replace
from xml.etree import ElementTree

import pytest
from plot.screen import LEFT, drawn_at, limits, plot_area, surface, texts, tip, turn_wheel
from PySide6.QtCore import Qt

from resample_gui.plot.images import render
from resample_gui.report.chart import Axis, Chart, Panel, Points, Rule

LOW = Panel("Low", [Points([1, 3], [100, 200], colour="accent", label="Error", picks=[0, 1])], Axis("Degree"))
HIGH = Panel("High", [Points([1, 100], [300, 600], colour="accent", label="Error", picks=[2, 3])], Axis("k", log=True))
CHART = Chart("Models", "Two models", Axis(), Axis("MSE"), panels=[LOW, HIGH])


def test_panels_share_one_y_scale_and_keep_their_own_x(view):
    view.show_chart(CHART)
    assert limits(view, 0)[2:] == limits(view, 1)[2:] == pytest.approx((80, 620))
    assert view.position_of(1, 250, 0).y() == view.position_of(1, 250, 1).y()
    assert limits(view, 0)[1] < 4 and limits(view, 1)[1] > 100
    assert drawn_at(view, 3, 200, 0) and drawn_at(view, 100, 600, 1) and not drawn_at(view, 1, 100, 1)


def test_what_is_shared_is_written_once(view):
    view.show_chart(CHART)
    assert [texts(view).count(text) for text in ("MSE", "400", "Error", "Low", "High", "Degree", "k")] == [1] * 7


def test_a_panel_may_have_its_own_y_scale(view):
    view.show_chart(replace(CHART, panels=[LOW, replace(HIGH, y=Axis("Own"))]))
    assert (*limits(view, 0)[2:], *limits(view, 1)[2:]) == pytest.approx((96, 204, 288, 612))
    assert {"MSE", "Own"} <= set(texts(view))


def test_the_charts_own_marks_are_drawn_in_every_panel(view):
    view.show_chart(replace(CHART, marks=[Rule(900, width=4, dash="solid", colour="accent")]))
    assert drawn_at(view, 2, 900, 0) and drawn_at(view, 10, 900, 1)


@pytest.mark.parametrize(("count", "columns", "shape"), [(3, None, (1, 3)), (4, None, (2, 2)), (3, 1, (3, 1))])
def test_panels_of_one_size_fill_rows(view, count, columns, shape):
    view.show_chart(replace(CHART, panels=[LOW] * 7))
    view.show_chart(replace(CHART, panels=[LOW] * count, columns=columns))
    areas = [plot_area(view, panel) for panel in range(count)]
    assert (len({area.top() for area in areas}), len({area.left() for area in areas})) == shape
    assert len({area.size().toTuple() for area in areas}) == 1
    assert texts(view).count("Low") == count


def test_a_zoom_moves_the_shared_axis_everywhere_and_holds_while_streaming(view, qapp):
    view.show_chart(CHART)
    whole = limits(view, 0), limits(view, 1)
    turn_wheel(qapp, view, 10, 300, panel=1)
    view.show_chart(replace(CHART, title="Later"))
    assert limits(view, 0)[2:] == limits(view, 1)[2:] != whole[0][2:]
    assert limits(view, 0)[:2] == whole[0][:2] and limits(view, 1)[:2] != whole[1][:2]
    view.reset_zoom()
    assert (limits(view, 0), limits(view, 1)) == whole


def test_a_key_zooms_every_panel_once(view, qtbot):
    view.show_chart(CHART)
    qtbot.keyClick(view, Qt.Key.Key_Plus)
    assert limits(view, 0)[2:] == limits(view, 1)[2:] == pytest.approx((134, 566))


def test_hover_and_clicks_go_to_the_panel_under_the_pointer(view, qapp, qtbot):
    view.show_chart(CHART)
    picks = []
    view.picked.connect(picks.append)
    for at in [(3, 200, 0), (1, 300, 1)]:
        qtbot.mouseClick(surface(view), LEFT, pos=view.position_of(*at))
    assert picks == [1, 2]
    assert tip(qapp, view, 1, 300, 1) == "k: 1\nMSE: 300"


def test_every_panel_is_exported(qapp):
    svg = ElementTree.fromstring(render(CHART, "svg"))
    assert {"Two models", "Low", "High", "Degree", "k", "MSE"} <= {text.text for text in svg.iterfind(".//{*}text")}
    # Four points and the legend's sample.
    assert len(svg.findall(".//{*}circle") + svg.findall(".//{*}ellipse")) == 5
