import numpy as np
import pytest

from resample_gui.core.data.expressions import parse
from resample_gui.core.data.filters import select_rows
from resample_gui.core.data.table import SECONDS_A_DAY, Column, Table
from resample_gui.core.data.tokens import spelt
from resample_gui.core.problems import InputError

TABLE = Table(
    (
        Column("year", "number", np.array([70, 76, 80, np.nan])),
        Column("car name", "category", np.array([1, 2, -1, 0], np.int32), ["Smith and Sons", "ford", "vw"]),
        Column("sold in", "date", np.array([0, 1.5, 2, 3]) * SECONDS_A_DAY),
    )
)


@pytest.mark.parametrize(
    ("conditions", "rows"),
    [
        (["year >= 76"], [2, 3]),
        (["year≠76"], [1, 3]),
        (["year > 70", '"car name" != ford'], [2]),
        (["year > 60 and year < 80"], [1, 2]),
        (["car name == 'FORD'"], [1]),
        (["car name = Smith and Sons"], [4]),
        (["car name in (ford, vw)"], [1, 2]),
        (["year not in 70, 80"], [2]),
        (["year is missing"], [4]),
        (["(year - 70) / 2 >= 3"], [2, 3]),
        (["2 * year > year + 75 & `car name` != 'ford'"], [2]),
        (["year != 2 * year - 76"], [1, 3]),
        (["car name in [“Smith and Sons”, vw]"], [2, 4]),
        (["car name is not missing"], [1, 2, 4]),
        (["sold in <= 1970-01-02"], [1, 2]),
        (["sold in > 1970-01-02 06:00"], [2, 3, 4]),
    ],
)
def test_rows_that_meet_every_condition_are_kept_and_counted(conditions, rows):
    table = select_rows(TABLE, conditions)
    assert table.row_numbers.tolist() == rows
    assert f"keeps {len(rows)} of 4 rows" in table.problems[-1].message


def test_levels_that_were_filtered_out_are_gone():
    assert list(select_rows(TABLE, ["year = 76"]).column("car name").levels) == ["vw"]


def test_no_condition_changes_nothing():
    assert select_rows(TABLE, [" "]) is TABLE


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("year", "not a condition"),
        ("year >", "not a condition"),
        ("yaer > 1", 'Did you mean "year"'),
        ("year > 70 + 1", "is not one"),
        ("year != nan", "is not one"),
        ("sold in > 2/1/1970", "2024-01-31"),
        ("car name > ford", "no order"),
        ("car name != frod", 'Did you mean "ford"'),
        ("year > 99", "None of the 4 rows"),
    ],
)
def test_a_bad_condition_is_refused_with_the_cause(condition, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        select_rows(TABLE, [condition])
    assert refusal.value.field == "filter"


@pytest.mark.parametrize("name", ['5" pipe', "cost in $", "a>=b", "d'Ivoire's", "x-y", "is it", "2020", "mass (g)"])
def test_a_name_is_spelt_in_a_filter_as_in_a_formula_or_just_as_it_is(name):
    table = Table((Column(name, "number", np.array([1.0, 5.0])),))
    assert parse(spelt(name)) == name
    for typed in (spelt(name), name):
        assert select_rows(table, [f"{typed} > 2"]).row_numbers.tolist() == [2]


@pytest.mark.parametrize("level", ["Côte d'Ivoire", "<5", "1,000+", "a in b", "50%", "x = y", "R&D", "not sure"])
def test_a_level_needs_no_quotes(level):
    table = Table((Column("kind", "category", np.array([0, 1], np.int32), [level, "other"]),))
    assert select_rows(table, [f"kind = {level}"]).row_numbers.tolist() == [1]
