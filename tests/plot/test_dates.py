import time
from datetime import UTC, datetime
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from plot.pictures import chart_of
from plot.screen import drawn_at, painted_text, texts, tip, turn_wheel

from resample_gui import api
from resample_gui.plot.images import render
from resample_gui.report import build_report
from resample_gui.report.chart import Axis, Points


def seconds(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def between(first, last, *marks):
    x = Axis(limits=(seconds(first), seconds(last)), dates=True)
    return chart_of(*marks, title="", x=x, y=Axis(limits=(0, 10), ticks=()))


@pytest.fixture(autouse=True)
def far_from_greenwich(monkeypatch):
    """Half an hour out, as India is, which would show in any tick that followed the local time."""
    if hasattr(time, "tzset"):
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "IST-5:30")
            time.tzset()
            yield
        time.tzset()
    else:
        yield


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("1948-01-01", "2024-01-01", "1950|1960|1970|1980|1990|2000|2010|2020"),
        ("1600-01-01", "1604-01-01", "1600|1601|1602|1603|1604"),
        ("2020-02-10", "2021-09-01", "Apr|2020|Jul|Oct|Jan|2021|Apr|Jul"),
        ("2021-12-30", "2022-01-03", "30 Dec|2021|31 Dec|1 Jan|2022|2 Jan|3 Jan"),
        ("2021-12-31 11:00", "2022-01-01 13:00", "12:00|31 Dec 2021|18:00|00:00|1 Jan 2022|06:00|12:00"),
        ("2021-06-01 08:50", "2021-06-01 13:10", "09:00|1 Jun 2021|10:00|11:00|12:00|13:00"),
        ("1969-12-31 23:59:58", "1970-01-01 00:00:01", "23:59:58|31 Dec 1969|23:59:59|00:00:00|1 Jan 1970|00:00:01"),
    ],
)
def test_ticks_are_round_dates_that_say_their_year(view, first, last, expected):
    view.show_chart(between(first, last))
    assert texts(view) == expected.split("|")


def test_a_point_is_drawn_over_its_date_and_hover_gives_it(view, qapp):
    day, moment = seconds("2021-01-01"), seconds("2020-06-15 08:30:05")
    view.show_chart(between("2020-02-10", "2021-05-01", Points([day, moment], [5, 5], colour="accent")))
    assert drawn_at(view, day, 5)
    assert dict(painted_text(view))["Jan"].center().x() == pytest.approx(view.position_of(day, 5).x(), abs=1.5)
    assert tip(qapp, view, day, 5) == "x: 2021-01-01\ny: 5"
    assert tip(qapp, view, moment, 5) == "x: 2020-06-15 08:30:05\ny: 5"
    assert tip(qapp, view, seconds("2020-09-15"), 8).startswith("x: 2020-09-1")


def test_zooming_in_goes_from_years_to_days(view, qapp):
    view.show_chart(between("2018-01-01", "2024-01-01"))
    assert all(text.isdigit() for text in texts(view))
    for _ in range(8):
        turn_wheel(qapp, view, seconds("2021-03-15"))
    assert any(text.endswith(" Mar") for text in texts(view)) and "2021" in texts(view)


def test_an_upright_axis_shows_dates_too(view):
    y = Axis(limits=(seconds("2021-11-01"), seconds("2022-04-10")), dates=True)
    view.show_chart(chart_of(title="", x=Axis(ticks=()), y=y))
    assert texts(view) == ["Apr 2022", "Mar 2022", "Feb 2022", "Jan 2022", "Dec 2021", "Nov 2021"]


def test_dates_are_exported_as_text(qapp):
    svg = ElementTree.fromstring(render(between("2021-10-20", "2022-03-20"), "svg"))
    assert [text.text for text in svg.iterfind(".//{*}text")] == ["Nov", "2021", "Dec", "Jan", "2022", "Feb", "Mar"]


@pytest.mark.parametrize(
    ("response", "predictors", "model"), [("sales", ["day"], "linear"), ("late", ["day", "price"], "lda")]
)
def test_the_fit_along_a_date_predictor_shows_dates(view, response, predictors, model):
    noise, days = np.random.default_rng(0).normal(size=(3, 60)), pd.date_range("1949-01-01", periods=60, freq="MS")
    late = np.where(np.arange(60) + 9 * noise[2] > 30, "yes", "no")
    table = pd.DataFrame({"day": days, "sales": np.arange(60) + noise[0], "price": noise[1], "late": late})
    method = {"kind": "cross_validation", "response": response, "predictors": predictors, "models": [{"kind": model}]}
    [fit] = [chart for chart in build_report(api.run({"method": method}, table)).charts if chart.name == "Fit"]
    view.show_chart(fit)
    assert {"1949", "1950", "1951", "1952", "1953"} <= set(texts(view))
    drawn = np.concatenate([mark.x for mark in fit.marks if isinstance(mark, Points)])
    assert sorted(drawn) == [day.timestamp() for day in days]
