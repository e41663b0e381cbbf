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
        ("Well,1,2,3,4\nA,u,u,v,v\nB,v,u,u,v\n\n" + PLATE.format("600"), "Another table starts in line 5"),
        (PLATE.format("450") + PLATE.format("600"), "Another table starts in line 4"),
        (PLATE.format("") + "\n" + PLATE.format(""), "Another table starts in line 5"),
    ],
)
def test_a_doubtful_layout_is_warned_of_and_opens_the_preview(tmp_path, content, mention):
    table = opened(tmp_path, content)
    assert mention in warned(table) and needs_preview(table)


@pytest.mark.parametrize("rows", [["sex smoker", "f no", "m yes", "m no"], ["id name", "A1 Lee", "B7 Po", "C3 Wu"]])
def test_two_columns_of_words_parted_by_spaces_are_offered(tmp_path, rows):
    table = opened(tmp_path, content := "\n".join(rows))
    assert '"Spaces"' in warned(table) and needs_preview(table)
    expected = {name: cells for name, *cells in zip(*map(str.split, rows))}
    assert plain(opened(tmp_path, content, **table.problems[0].fix.changes["reading"])) == expected


@pytest.mark.parametrize("name", ["name", "full name", "Full Name", "Lead author", "Patient full name"])
def test_a_column_of_full_names_raises_no_warning(tmp_path, name):
    people = ["Ann Lee", "Bo Po", "Cy Wu", "Di Kay"]
    table = opened(tmp_path, "\n".join([name, *people]))
    assert (plain(table), warned(table)) == ({name: people}, "")


@pytest.mark.parametrize("rows", [["oak", "ash", "elm", "yew"], ["Al,Rome", "Bo,Oslo", "Cy,Bern", "Di,Riga"]])
def test_a_header_written_like_the_words_under_it_is_pointed_out(tmp_path, rows):
    table = opened(tmp_path, content := "\n".join(rows))
    assert "no header" in said(table) and not warned(table)
    assert plain(opened(tmp_path, content, **offered(table)))["Column 1"] == [row.split(",")[0] for row in rows]


def test_a_header_written_unlike_the_words_under_it_is_not(tmp_path):
    assert opened(tmp_path, "Tree\noak\nash\nelm\n").problems == ()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("yes\nno\nyes\nyes\nno\n", {"Column 1": ["yes", "no", "yes", "yes", "no"]}),
        ("1,200\n3,400\n12,500\n", {"Column 1": [1200, 3400, 12_500]}),
        ("Data\n\nmass\n4\n9\n7\n", {"mass": [4, 9, 7]}),
        ("g,x\na,1\na,2\n\nb,lost\n" + "b,4\n" * 9, {"g": [*"aa", *"b" * 10], "x": [1, 2, None, *[4] * 9]}),
        ("a,b,c\n5,1,2\n\n1,2,3\n2,5,3\n4,1,1\n", {"a": [5, 1, 2, 4], "b": [1, 2, 5, 1], "c": [2, 3, 3, 1]}),
        ("User,Al\nRate,100\nGain,2\n\nt,v\n1,5\n2,9\n4,7\n", {"t": [1, 2, 4], "v": [5, 9, 7]}),
        ("x\t\ty\n1\t2\n3\t\t4\n5\t7\n", {"x": [1, 3, 5], "y": [2, 4, 7]}),
        ("remark\nGood, thanks\nok\nfine by me\n", {"remark": ["Good, thanks", "ok", "fine by me"]}),
    ],
)
def test_the_likelier_of_two_layouts_is_the_one_read(tmp_path, content, expected):
    assert plain(opened(tmp_path, content)) == expected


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
