"""Codes for missing, limits, flags, times and other ways in which a column is not quite plain numbers."""

from datetime import date
from random import Random

import pandas as pd
import pytest
from files.reader.reading_cases import offered, opened, plain, said, warned

from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader import load, read


def column(folder, cells, name="x", **choices):
    return opened(folder, f"id\t{name}\n" + "".join(f"r{row}\t{cell}\n" for row, cell in enumerate(cells)), **choices)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([21, 35, 60, 47], [999]),
        ([1, 2, 3, 4, 5, 6, 7], [98, 99]),
        ([1, 2, 3, 4, 5] * 3, [9] * 3),
        ([0, 1200, 56_000], [-77]),
        ([1, 2, 3], [-9, -8, -9]),
        ([-3.5, 2.5, 11], [-999.9]),
        ([900, 4000], [-99, 999_999]),
    ],
)
def test_codes_for_missing_are_kept_until_the_button_is_pressed(tmp_path, values, codes):
    table = column(tmp_path, cells := values + codes)
    assert plain(table)["x"] == cells and str(codes[0]) in warned(table)
    mended = column(tmp_path, cells, **offered(table))
    assert (plain(mended)["x"], mended.problems) == (values + [None] * len(codes), ())


@pytest.mark.parametrize(
    "values", [[55, 80, 99], [1, 2, 3, 4, 5, 6, 7, 8, 9], [-1, 0, 1] * 4, [-99, -60, 40], [0, 1, 9]]
)
def test_true_values_that_look_like_codes_are_left_alone(tmp_path, values):
    assert column(tmp_path, values).problems == ()


def test_the_button_for_a_code_spares_the_other_columns(tmp_path):
    content = "mass;q\n80,5;1\n99;99,0 \n70;2\n90;3\n"
    table = opened(tmp_path, content, **offered(opened(tmp_path, content)))
    assert plain(table) == {"mass": [80.5, 99, 70, 90], "q": [1, None, 2, 3]}


@pytest.mark.parametrize("word", [".a", "Undetermined", "No Ct"])
def test_a_reason_for_no_result_leaves_the_column_numeric(tmp_path, word):
    table = column(tmp_path, [word, 21, word, 22, word])
    assert plain(table)["x"] == [None, 21, None, 22, None] and word in warned(table)


@pytest.mark.parametrize(("rule", "value"), [("half", 0.025), ("limit", 0.05), ("zero", 0), ("missing", None)])
def test_values_below_a_limit_follow_the_rule(tmp_path, rule, value):
    table = column(tmp_path, ["<0.05", "< 0.05", 0.4, "<0.05"], below_limit=rule)
    assert plain(table)["x"] == [value, value, 0.4, value]
    assert ("<0.05" in warned(table)) == (rule == Reading().below_limit == "half")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["<LOD", 0.4, 0.8], [0.2, 0.4, 0.8]),
        ([">100", 40, 8], [100, 40, 8]),
        (["<-2", 1, 3], [-2, 1, 3]),
        (["<18", "18-65", ">65"], ["<18", "18-65", ">65"]),
        (["3.0 b", "2.5", "4 ep", ": c", "1.5*", "7.25E"], [3, 2.5, 4, None, 1.5, 7.25]),
        (["1 a", "1 b", "2 a"], ["1 a", "1 b", "2 a"]),
        (["5 s", "3 d", "2 h"], ["5 s", "3 d", "2 h"]),
        (["1E3", "10E2", "2E5"], ["1E3", "10E2", "2E5"]),
        (["1E3", "1E4", "25"], [1000, 10_000, 25]),
        (["1:02:03", "-2:30:00", "26:00:00.5"], [3723, -9000, 93_600.5]),
        (["12:05 AM", "9:30 pm"], [300, 77_400]),
        (["59:30", "1:02:03"], [3570, 3723]),
        (["4:05.5", "3:59.0"], [245.5, 239]),
        (["1 days 02:00:00", "-1 day, 22:00:00"], [93_600, -7200]),
        (["1:10", "1:20", "1:40"], ["1:10", "1:20", "1:40"]),
    ],
)
def test_cells_are_read_as_their_writer_meant(tmp_path, cells, expected):
    assert plain(column(tmp_path, cells))["x"] == expected


def test_a_time_of_two_parts_offers_the_other_reading(tmp_path):
    table = column(tmp_path, cells := ["08:30", "12:15"])
    assert plain(table)["x"] == [30_600, 44_100] and "hours and minutes" in said(table)
    assert plain(column(tmp_path, cells, **offered(table)))["x"] == [510, 735]
    assert plain(column(tmp_path, cells, kinds={"x": "category"}))["x"] == cells


def test_durations_in_a_frame_are_seconds():
    assert plain(load({"x": pd.to_timedelta([-2.5, 30], "h")})) == {"x": [-9000, 108_000]}


def test_a_two_digit_year_is_not_put_in_the_future(tmp_path):
    year = date.today().year
    cells = [f"25/03/{one % 100:02}" for one in (year, year + 1)]
    table = column(tmp_path, cells)
    assert plain(table)["x"] == [f"{year}-03-25", f"{year - 99}-03-25"]
    assert plain(column(tmp_path, cells, **offered(table)))["x"][1] == f"{year + 1}-03-25"


def test_a_first_row_that_totals_the_rest_is_pointed_out(tmp_path):
    content = "land,people,area\nWorld,60,9\nA,10,2\nB,20,3\nC,30,4\n"
    table = opened(tmp_path, content)
    assert table.rows == 4 and "World" in warned(table)
    mended = opened(tmp_path, content, **offered(table))
    assert (plain(mended)["land"], warned(mended)) == (["A", "B", "C"], "")


def test_counts_of_days_are_pointed_out_whatever_their_name(tmp_path):
    days = [45_239, 45_113, 45_211, 45_207, 45_001]
    assert offered(column(tmp_path, days, "visit")) == {"kinds": {"visit": "date"}}


def test_choices_about_values_give_from_memory_what_the_file_gives(tmp_path):
    content = "n,g,d,m\n1.50,Ab,20200115,<2\n99,ab,20200116,4\n3,?,20200301,oops\n4,Ab,20200302,5\n2,B,20200303,7\n"
    (path := tmp_path / "first.csv").write_text(content)
    loaded, random = read(path, Reading(), lambda _: None), Random(1)
    path.unlink()
    choices = {
        "kinds": [{}, {"n": "category"}, {"d": "date", "m": "category"}, {"d": "category"}],
        "missing": [(), ("4",)],
        "missing_codes": [{}, {"n": "99"}, {"n": "99, 3"}],
        "keep_case": [(), ("g",)],
        "keep_markers": [(), ("g",)],
        "below_limit": ["half", "zero"],
        "filter": [(), ("g != B",)],
    }
    for _ in range(40):
        chosen = {name: random.choice(values) for name, values in choices.items()}
        assert loaded.serves(Reading(**chosen))
        loaded, fresh = loaded.under(Reading(**chosen)), opened(tmp_path, content, **chosen)
        assert (plain(loaded.table()), loaded.table().problems) == (plain(fresh), fresh.problems), chosen
    assert not loaded.serves(Reading(header_row=2))
