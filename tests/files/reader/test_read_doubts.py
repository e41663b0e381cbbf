"""Layouts that could be read in more than one way, and the range that settles them."""

import pytest
from files.reader.reading_cases import offered, opened, plain, said, warned

from resample_gui.cli import main
from resample_gui.core.problems import InputError
from resample_gui.files.reader import needs_preview

PLATE = "{},1,2,3,4\nA,0.5,0.1,0.7,0.2\nB,0.3,0.9,0.4,0.6\n"
BLOCKS = "Pilot,,\n,x,y\n,1,2\n,3,5\n,,\n,dose,mass\n,(mg),(g)\n,7,8\n,9,6\n,2,4\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("time,n\n2024-03-01 10:00:00,12\n", {"time": ["2024-03-01T10:00:00"], "n": [12]}),
        ("time, n\n10:00:00,12\n11:00:00,7\n", {"time": [36_000, 39_600], "n": [12, 7]}),
        ('id,note\n1,"a\nb\nc"\n2,d\n', {"id": [1, 2], "note": ["a b c", "d"]}),
        ('"Title: pond"\n"#","Temp"\n1,10.5\n2,11\n', {"#": [1, 2], "Temp": [10.5, 11]}),
        ("id,Rank,\n,Tea,Milk\n7,1,2\n8,2,1\n", {"id": [7, 8], "Rank Tea": [1, 2], "Rank Milk": [2, 1]}),
        ("id,Men,\n,2019,2020\nA,1,2\nB,5,1\n", {"id": ["A", "B"], "Men 2019": [1, 5], "Men 2020": [2, 1]}),
        (",m,n\n,sd,sd\nsite,,\nN,1,2\nS,5,1\n", {"site": ["N", "S"], "m sd": [1, 5], "n sd": [2, 1]}),
        (",Body,\nid,mass,length\n7,1,2\n9,5,1\n", {"id": [7, 9], "mass": [1, 5], "length": [2, 1]}),
        ("g,x\na,1\na,2\n\nb,3\nb,5\n", {"g": ["a", "a", "b", "b"], "x": [1, 2, 3, 5]}),
        ("x,,y\n1,,2\n5,,3\n", {"x": [1, 5], "y": [2, 3]}),
    ],
)
def test_a_layout_that_is_clear_raises_no_doubt(tmp_path, content, expected):
    table = opened(tmp_path, content)
    assert (plain(table), warned(table)) == (expected, "")


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        ("a;b\nfoo\nbar\nbaz\n", "one column"),
        ("mass, kg\n7,5\n2,25\n", "one column"),
        ("mass, wet\n7,5\n2,25\n", "one column"),
        ("Al,red\nBo,blue\nCy,red\nDi,blue\nEd,red\n", "looks like data"),
        ("Results of the trial, by the old method\n1,2\n5,3\n", "looks like data"),
        ("User,Smith\nMode,fast\ntime,volts\n1,2\n5,3\n8,1\n", "would do about as well"),
        ("a,b\n" + "1.5,2\n3,4.5\n" * 5 + "u,v\n" + "5,6.5\n7.5,8\n" * 5, "may be a header"),
        ("x,y,,x,y\n1,2,,3,4\n5,7,,8,1\n", "right of an empty column"),
        ("x,y,,mean\n1,2,,3\n5,7,,\n", "right of an empty column"),
        ("x,y\n1,2\n3,5\n\nx,y\n7,8\n9,1\n", "comes again after a gap"),
        ("x,y\n1,2\n3,5\n\nu,v\n" + "5,6\n" * 60, "Skipped what may be another table"),
        (PLATE.format("450") + PLATE.format("600"), "Another table starts in line 4"),
        (PLATE.format("") + "\n" + PLATE.format(""), "Another table starts in line 5"),
    ],
)
def test_a_doubtful_layout_is_warned_of_and_opens_the_preview(tmp_path, content, mention):
    table = opened(tmp_path, content)
    assert mention in warned(table) and needs_preview(table)


def test_two_stray_quotes_swallow_no_rows(tmp_path):
    content = 'id,remark,v\n1,"tall,1\n2,ok,2\n3,short",4\n4,ok,5\n'
    table = opened(tmp_path, content)
    assert plain(table)["v"] == [1, 2, 4, 5] and "quote" in warned(table)
    assert plain(opened(tmp_path, content, **offered(table)))["v"] == [4, 5]


def test_the_first_of_two_tables_loses_its_own_total(tmp_path):
    table = opened(tmp_path, "g,n\na,1\nb,2\nTotal,3\n\nWomen\ng,m\na,5\nb,6\n")
    assert plain(table) == {"g": ["a", "b"], "n": [1, 2]}


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({"range": "B6:C10"}, {"dose": [7, 9, 2], "mass": [8, 6, 4]}),
        ({"range": "$b$6:c"}, {"dose": [7, 9, 2], "mass": [8, 6, 4]}),
        ({"range": "B2:C"}, {"x": [1, 3], "y": [2, 5]}),
        ({"range": "C6:C10", "header_rows": 2}, {"mass (g)": [8, 6, 4]}),
        ({"range": "B8:C10", "header_rows": 0}, {"Column 1": [7, 9, 2], "Column 2": [8, 6, 4]}),
        ({"header_row": 6, "header_rows": 2}, {"dose (mg)": [7, 9, 2], "mass (g)": [8, 6, 4]}),
    ],
)
def test_a_range_and_its_header_rows_say_where_the_table_is(tmp_path, choices, expected):
    assert plain(opened(tmp_path, BLOCKS, **choices)) == expected


def test_a_range_that_stops_amid_the_rows_offers_the_rest(tmp_path):
    table = opened(tmp_path, "x,y\n1,2\n3,5\n7,8\n", range="A1:B3")
    assert (table.rows, offered(table)) == (2, {"range": "A1:B"})
    assert "A1:B3" in said(table)


@pytest.mark.parametrize("cells", ["B6", "C6:B10", "B9:C6", "B0:C3", "B40:C50", "X1:Z9", "six"])
def test_a_bad_range_is_refused(tmp_path, cells):
    with pytest.raises(InputError) as refusal:
        opened(tmp_path, BLOCKS, range=cells)
    assert refusal.value.field == "range"


def test_the_command_line_takes_the_choices(tmp_path, capsys):
    (path := tmp_path / "data.csv").write_text(BLOCKS)
    flags = ["--range", "B6:C10", "--header-rows", "2", "--missing-codes", "dose (mg)=7,9", "--json"]
    assert main(["describe", str(path), *flags]) == 0
    assert '"missing": 2' in capsys.readouterr().out
