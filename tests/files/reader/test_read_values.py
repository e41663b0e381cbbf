import numpy as np
import pandas as pd
import pytest
from files.reader.reading_cases import offered, opened, plain, said

from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader import load


def column(folder, cells, separator="\t", **choices):
    """A table whose column x holds the cells, which are parted by bars."""
    rows = "".join(f"r{row}{separator}{cell}\n" for row, cell in enumerate(cells.split("|")))
    return opened(folder, f"id{separator}x\n{rows}", **choices)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("7,5|2,25|1.000", [7.5, 2.25, 1000]),
        ("1,234|1,234,567|5", [1234, 1234567, 5]),
        ("1,234|0,125", [1.234, 0.125]),
        ("1.234|2.345", [1.234, 2.345]),
        ("1 234,5|12\u00a0000|3\u202f000", [1234.5, 12000, 3000]),
        ("1'000.5|2’000|12,34,567", [1000.5, 2000, 1234567]),
        ("$1,200.50|-$3|($4.50)|$-2", [1200.5, -3, -4.5, -2]),
        ("5,5 €|1.200 €", [5.5, 1200]),
        ("10%|12.5 %", [10, 12.5]),
        ("−2.5|3-|+4|１２", [-2.5, -3, 4, 12]),
        ("1,5E-03|2e2", [0.0015, 200]),
        ("12 kg|13.5 kg", [12, 13.5]),
        ("1|NA|N/A|?|.|---|n.d.|#N/A|#DIV/0!||2", [1, *[None] * 9, 2]),
        ("9|12|08|31|44|17", [9, 12, 8, 31, 44, 17]),
        ("01234|10001", ["01234", "10001"]),
        ("12345678901234567890|12345678901234567891", ["12345678901234567890", "12345678901234567891"]),
        ("3A|4A", ["3A", "4A"]),
        ("0|1|2|3+|0|1|2|3+", ["0", "1", "2", "3+"] * 2),
        ("1.2.10|1.3.11", ["1.2.10", "1.3.11"]),
        ("None|Low|NA|Na", ["None", "Low", None, "Na"]),
        ("NA|EU", ["NA", "EU"]),
        ("+|-|+", ["+", "-", "+"]),
        ("Yes|yes |YES|Yes.|Yes", ["Yes"] * 5),
        ("AA|Aa|aa", ["AA", "Aa", "aa"]),
        ("mM|MM", ["mM", "MM"]),
        ("Zoe\u0308|Zoë", ["Zoë", "Zoë"]),
        ("TRUE|FALSE", ["TRUE", "FALSE"]),
        ("03/04/2020|25/04/2020", ["2020-04-03", "2020-04-25"]),
        ("03/04/2020|4/25/2020", ["2020-03-04", "2020-04-25"]),
        ("Jan 5, 2020|6-Feb-99|3. März 2021|2020/1/2", ["2020-01-05", "1999-02-06", "2021-03-03", "2020-01-02"]),
        ("1/13/2020 12:05 AM|2020-01-01T10:00:00.5+02:00", ["2020-01-13T00:05:00", "2020-01-01T08:00:00.500"]),
    ],
)
def test_cells_are_read_as_their_writer_meant(tmp_path, cells, expected):
    table = column(tmp_path, cells)
    assert plain(table)["x"] == expected
    assert all(problem.severity == "note" for problem in table.problems)


@pytest.mark.parametrize(
    ("cells", "separator", "taken", "other"),
    [
        ("1,234|2,345", "\t", [1234, 2345], [1.234, 2.345]),
        ("1,234|2,345", ";", [1.234, 2.345], [1234, 2345]),
        ("1.234|2.345", ";", [1.234, 2.345], [1234, 2345]),
        ("1.200|950", "\t", [1200, 950], [1.2, 950]),
        ("03/04/2020", ",", ["2020-03-04"], ["2020-04-03"]),
        ("03.04.2020", ",", ["2020-04-03"], ["2020-03-04"]),
        ("1.5|oops|2|3", ",", [1.5, None, 2, 3], ["1.5", "oops", "2", "3"]),
        ("1|-999|2", ",", [1, -999, 2], [1, None, 2]),
        ("007|012", ",", ["007", "012"], [7, 12]),
        ("Ab|ab|Ab", ",", ["Ab"] * 3, ["Ab", "ab", "Ab"]),
        ("a|?|b", ",", ["a", None, "b"], ["a", "?", "b"]),
    ],
)
def test_a_doubtful_reading_offers_the_other(tmp_path, cells, separator, taken, other):
    table = column(tmp_path, cells, separator)
    assert plain(table)["x"] == taken
    assert plain(column(tmp_path, cells, separator, **offered(table)))["x"] == other


def test_other_columns_settle_a_doubt(tmp_path):
    table = opened(tmp_path, "a\tb\tc\td\n1,234\t0,5\t03/04/2020\t25/04/2020\n")
    assert plain(table) == {"a": [1.234], "b": [0.5], "c": ["2020-04-03"], "d": ["2020-04-25"]}
    assert not any(problem.fix for problem in table.problems)


def test_a_monthly_series_shows_which_part_is_the_month(tmp_path):
    table = column(tmp_path, "01/10/2020|01/11/2020|01/12/2020|01/01/2021", ",")
    assert plain(table)["x"] == ["2020-10-01", "2020-11-01", "2020-12-01", "2021-01-01"]


@pytest.mark.parametrize(
    ("cells", "mention"),
    [
        ("1|2|<0.5|3", "<0.5"),
        ("1|inf|2", "infinite"),
        ("$1|€2", "mixes"),
        ("2020-01-05|2020-02-30|2020-03-01", "02-30"),
    ],
)
def test_cells_that_are_lost_or_at_odds_are_warned_of(tmp_path, cells, mention):
    assert any(p.severity == "warning" and mention in p.message for p in column(tmp_path, cells).problems)


@pytest.mark.parametrize("sign", ["", "$"])
def test_numbers_keep_every_digit(tmp_path, sign):
    random = np.random.default_rng(1)
    values = (random.normal(size=300) * 10.0 ** random.integers(-12, 12, 300)).tolist()
    cells = [*map(repr, values), *(f"{value:.22f}" for value in values), "0.000000123456789012345"]
    assert plain(column(tmp_path, "|".join(sign + cell for cell in cells)))["x"] == list(map(float, cells))


def test_a_kind_can_be_chosen(tmp_path):
    levels = column(tmp_path, "10|9|10", kinds={"x": "category"}).column("x").levels
    assert list(levels) == ["9", "10"]
    assert plain(column(tmp_path, "43845|43846", kinds={"x": "date"}))["x"] == ["2020-01-15", "2020-01-16"]
    assert plain(column(tmp_path, "20200115|20200116", kinds={"x": "date"}))["x"] == ["2020-01-15", "2020-01-16"]
    assert plain(column(tmp_path, "20/01/15", date_order="year_first"))["x"] == ["2020-01-15"]
    with pytest.raises(InputError, match="cannot be read as numbers"):
        column(tmp_path, "a|b", kinds={"x": "number"})


def test_arrays_are_copied_and_keep_their_types():
    x = np.array([1.0, np.inf, 3.0])
    source = {
        "x": x,
        "b": [True, False, True],
        "t": ["10", None, "9"],
        "d": np.array(["2020-01-02", "NaT", "1960-01-01"], "M8[D]"),
    }
    for table in (load(source), load(pd.DataFrame(source))):
        assert plain(table) == {
            "x": [1, None, 3],
            "b": ["True", "False", "True"],
            "t": ["10", None, "9"],
            "d": ["2020-01-02", None, "1960-01-01"],
        }
        assert "infinite" in said(table)
        assert not np.shares_memory(table.column("x").values, x)
    assert x[1] == np.inf


def test_nullable_and_categorical_columns_with_a_filter():
    frame = pd.DataFrame({0: pd.array([1, None, 3], "Int64"), "g": pd.Categorical([2, 1, None])})
    assert plain(load(frame)) == {"0": [1, None, 3], "g": ["2", "1", None]}
    assert plain(load(frame, Reading(filter=("0 > 1",)))) == {"0": [3], "g": [None]}


@pytest.mark.parametrize("source", [{}, {"x": []}, {"x": [1], "y": [1, 2]}, {"x": 1}, {"x": np.ones((2, 2))}, [1, 2]])
def test_what_is_not_a_table_is_refused(source):
    with pytest.raises(InputError):
        load(source)
