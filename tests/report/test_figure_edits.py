"""Edits act on a figure's data, by the names of its layers and categories."""

import numpy as np
import pytest

from resample_gui.report.chart import Axis, Boxes, Chart, Intervals, Line, Panel, Points
from resample_gui.report.figure_edits import AxisEdits, FigureEdits, FrameEdits, edited, layers_of

GROUPS = Chart(
    "Groups",
    "By diet",
    Axis(ticks=list(enumerate(["A", "B", "Control"]))),
    Axis("weight"),
    [
        Boxes(np.array([-0.5, 0.5, 1.5]), np.array([0.5, 1.5, 2.5]), 0, [5, 6, 7], colour="faint"),
        Intervals([0, 1, 2], [4, 5, 6], [6, 7, 9], colour=1),
        Points([0.1, 0.9, 2.2], [5, 6, 7], colour=1, label="Mean"),
    ],
)


def test_no_edit_changes_nothing():
    same = edited(GROUPS, FigureEdits())
    assert (same.title, same.x, same.y) == (GROUPS.title, GROUPS.x, GROUPS.y)
    assert layers_of(same) == layers_of(GROUPS) and same.marks[2].x is GROUPS.marks[2].x


def test_reordering_categories_moves_every_mark_with_its_name():
    chart = edited(GROUPS, FigureEdits(x=AxisEdits(order=("Control", "gone", "A"))))
    boxes, intervals, points = chart.marks
    assert chart.x.ticks == [(0, "Control"), (1, "A"), (2, "B")]
    assert (list(boxes.left), list(intervals.at), list(points.y)) == ([0.5, 1.5, -0.5], [1, 2, 0], [5, 6, 7])
    assert points.x == pytest.approx([1.1, 1.9, 0.2])


def test_error_bars_take_the_colour_of_their_points_and_can_be_hidden_alone():
    assert layers_of(edited(GROUPS, FigureEdits(colours={"Mean": "#102030"})))["Mean: intervals"] == "#102030"
    assert list(layers_of(edited(GROUPS, FigureEdits(hidden=("Mean: intervals",), order=("Mean",))))) == [
        "Mean",
        "Bars",
    ]


@pytest.mark.parametrize(
    ("edits", "limits"),
    [(AxisEdits(low=2), (2, 9.36)), (AxisEdits(high=20, log=True), (4 / 1.1, 20)), (AxisEdits(low=50), None)],
)
def test_a_range_left_open_at_one_end_covers_the_marks(edits, limits):
    assert edited(GROUPS, FigureEdits(y=edits)).y.limits == (limits and pytest.approx(limits))


def test_panels_share_their_layers_and_have_their_own_axes():
    panels = [Panel(name, [Line([1, 2], [3, 4], label="Validation")], x=Axis(name)) for name in "ab"]
    chart = edited(
        Chart("", "", Axis(), Axis(), panels=panels),
        FigureEdits(hidden=("Validation",), panels={"b": FrameEdits(x=AxisEdits(log=True, text="k"))}),
    )
    assert [(each.marks, each.x.log, each.x.label) for each in chart.panels] == [([], False, "a"), ([], True, "k")]
