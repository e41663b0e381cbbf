import pytest
from files.reader.reading_cases import offered, opened, plain, said

from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader import load, needs_preview
from resample_gui.files.reader.formats import sources
from resample_gui.files.reader.shape import dialect

SHOPS = {"shop": ["A", "B", "C"], "sales": [1.5, 20, 3]}
ROWS = "A,1.5\nB,20\nC,3\n"
CLEAN = "shop,sales\n" + ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (CLEAN, SHOPS),
        ("x\n1\n", {"x": [1]}),
        ("name  age\nAnn Lee  30\nBo  4\nCy Po Jr  51\n", {"name": ["Ann Lee", "Bo", "Cy Po Jr"], "age": [30, 4, 51]}),
        ('"a" "b"\n"say \\"hi there\\"" 2\n"x" 3\n', {"a": ['say "hi there"', "x"], "b": [2, 3]}),
        ('"a";"b"\n"x;y";"1"\n"z";"2"\n', {"a": ["x;y", "z"], "b": [1, 2]}),
        ("a,b\nx,y", {"a": ["x"], "b": ["y"]}),
        ("full name\nJohn Smith\nMary Lee\n", {"full name": ["John Smith", "Mary Lee"]}),
        ("name\nSmith, John\nLee, Mary\n", {"name": ["Smith, John", "Lee, Mary"]}),
        ("address\n12 High St\n4 Low Rd\n", {"address": ["12 High St", "4 Low Rd"]}),
        ("day\n3 May 2024\n4 May 2024\n", {"day": ["2024-05-03", "2024-05-04"]}),
        ('x\n1\n""\n3\n""\n', {"x": [1, None, 3, None]}),
        ("x,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("id,tags\n1,a;b\n2,c;d\n", {"id": [1, 2], "tags": ["a;b", "c;d"]}),
        ("#,colour\n1,#FF0000\n2,#00FF00\n", {"#": [1, 2], "colour": ["#FF0000", "#00FF00"]}),
        ("colour,n\n#FF0000,1\n#00FF00,2\n", {"colour": ["#FF0000", "#00FF00"], "n": [1, 2]}),
        ('n,t\n1,"a\nb"\n2,"c\n\nd"\n', {"n": [1, 2], "t": ["a b", "c d"]}),
        ('n,t\n1,5" pipe\n2,x\n3,6" pipe\n', {"n": [1, 2, 3], "t": ['5" pipe', "x", '6" pipe']}),
        ("g,x,y\na,NA,NA\nb,2,3\nc,,\n", {"g": ["a", "b", "c"], "x": [None, 2, None], "y": [None, 3, None]}),
        ("x,y\n1,1\n2,2\n3,3\n", {"x": [1, 2, 3], "y": [1, 2, 3]}),
        ("name,y\nAl,1\nBo,2\nMax,2\n", {"name": ["Al", "Bo", "Max"], "y": [1, 2, 2]}),
        ("g,y\nGood,1\nPoor,2\nAverage,7\n", {"g": ["Good", "Poor", "Average"], "y": [1, 2, 7]}),
        ("film,y\nUp,1\nHeat,2\nTotal Recall,7\n", {"film": ["Up", "Heat", "Total Recall"], "y": [1, 2, 7]}),
        ("land,2019,2020\nA,1,2\nB,3,9\n", {"land": ["A", "B"], "2019": [1, 3], "2020": [2, 9]}),
        ("id,400.5,410,420\nA,1,2,3\nB,3,2,1\n", {"id": ["A", "B"], "400.5": [1, 3], "410": [2, 2], "420": [3, 1]}),
    ],
)
def test_a_clean_file_is_read_as_it_stands_with_nothing_to_report(tmp_path, content, expected):
    table = opened(tmp_path, content)
    assert (plain(table), table.problems) == (expected, ())


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        ("sep=;\n" + CLEAN.replace(",", ";"), ""),
        (CLEAN.replace("\n", "\r"), ""),
        (CLEAN.replace("\n", "\r\r\n"), "nothing in them"),
        (CLEAN + "\x1a", ""),
        ("# " + CLEAN, ""),
        ("\ufeff" + CLEAN + "Total,24.5\n" + ",\n" * 20_000, "Total"),
        ("% from MATLAB\n% ok\n" + CLEAN.replace(",", " "), "2 lines"),
        ("Sales of the three shops\n\nSize: 3 rows in all, as counted\n\nData: " + CLEAN.replace(",", " "), "2 lines"),
        ("shop,sales\n,tonnes\n" + ROWS, "tonnes"),
        (CLEAN + "(a) Excludes Scotland, Wales\n", "Excludes"),
        ('"shop,sales"\n"A,1.5"\n"B,20"\n"C,3"\n', ""),
        ("| shop | sales |\n|---|---|\n| A | 1.5 |\n| B | 20 |\n| C | 3 |\n", "empty columns"),
        ("shop,sales,\n" + ROWS, "empty column"),
        (",,\n,shop,sales\n,A,1.5\n,B,20\n,C,3\n", "empty column"),
        ('"shop" "sales"\n"1" "A" 1.5\n"2" "B" 20\n"3" "C" 3\n', "numbers the rows"),
        ("Sales report, 2020\n" + CLEAN, "Sales report"),
        ('The "best shops\n\n' + CLEAN, "best shops"),
        ("Operator,Smith\nRate,100\n\n" + CLEAN, "2 lines"),
        ("shop,sales\n,(kg)\n" + ROWS, "(kg)"),
        ("shop,sales\n-,-\n" + ROWS, "units"),
        ("shop,sales\nName of shop,Sales in May\n" + ROWS, "Sales in May"),
        (CLEAN + "Total,999\n", "Total"),
        (CLEAN + "\n,8.17\n", "8.17"),
        (CLEAN + "Remarks\n", "Remarks"),
        (CLEAN + "Total sales,24.5\n", "Total sales"),
        (CLEAN + "Min,1.5\nMax,20\n\nSource: our survey, 2020\n", "3 rows"),
        (CLEAN + "Collected by the field team in May\n", "Collected"),
        ("shop,sales\nA,1.5\nB,20\nSubtotal,21.5\nC,3\nGrand total,24.5\n", "Subtotal"),
        ("shop,sales\nA,1.5\n# paused\n,\nB,20\nshop,sales\nC,3\n", "line 6"),
        ("shop,sales\nA,1.5\nB,20,checked twice\nC,3\n", "checked twice"),
    ],
)
def test_what_surrounds_the_table_is_left_out_and_reported(tmp_path, content, mention):
    table = opened(tmp_path, content)
    assert plain(table) == SHOPS
    assert mention in said(table)


def test_fixed_widths_keep_spaces_in_names_and_gaps_in_rows(tmp_path):
    table = opened(
        tmp_path, "city         pop   area\nNew York     8.4    783\nLos Angeles        1302\nBoston       0.7    232\n"
    )
    assert plain(table) == {
        "city": ["New York", "Los Angeles", "Boston"],
        "pop": [8.4, None, 0.7],
        "area": [783, 1302, 232],
    }


def test_total_stays_when_it_is_a_level_and_can_be_filtered_out(tmp_path):
    content = "sex,n\nM,1\nF,2\nTotal,3\nM,4\nF,5\nTotal,9\n"
    assert (table := opened(tmp_path, content)).rows == 6
    assert plain(opened(tmp_path, content, **offered(table)))["n"] == [1, 2, 4, 5]


def test_a_skipped_total_can_be_brought_back(tmp_path):
    content = CLEAN + "Total,4\n"
    assert opened(tmp_path, content, **offered(opened(tmp_path, content))).rows == 4


def test_a_first_row_of_data_is_kept_and_offered_as_the_header(tmp_path):
    table = opened(tmp_path, ROWS)
    assert plain(table) == {"Column 1": SHOPS["shop"], "Column 2": SHOPS["sales"]}
    assert needs_preview(table)
    assert plain(opened(tmp_path, ROWS, **offered(table))) == {"A": ["B", "C"], "1.5": [20, 3]}


def test_choices_override_what_was_found(tmp_path):
    assert plain(opened(tmp_path, "a,b\nc,d\n", header_row=0)) == {"Column 1": ["a", "c"], "Column 2": ["b", "d"]}
    assert plain(opened(tmp_path, "a,b\nc,d\ne,f\n", header_row=2)) == {"c": ["e"], "d": ["f"]}
    assert plain(opened(tmp_path, "a b\nx y\n", separator=" ")) == {"a": ["x"], "b": ["y"]}
    assert plain(opened(tmp_path, "город\nОмск\n".encode("cp1251"), encoding="cp1251")) == {"город": ["Омск"]}


def test_blank_and_repeated_names_become_distinct(tmp_path):
    assert list(plain(opened(tmp_path, "x,x,,x (2)\n1,2,3,4\n5,6,7,9\n"))) == ["x", "x (2)'", "Column 3", "x (2)"]


def test_row_names_that_are_words_become_a_column(tmp_path):
    assert plain(opened(tmp_path, '"x" "y"\n"Fiat 128" 1 2\n"Volvo" 3 4\n'))["Row name"] == ["Fiat 128", "Volvo"]


@pytest.mark.parametrize("rows", [2, 9])
def test_only_the_first_of_two_tables_is_read(tmp_path, rows):
    table = opened(tmp_path, "x,y\n1,2\n3,4\n\nu,v\n" + "5,6\n" * rows)
    assert plain(table) == {"x": [1, 3], "y": [2, 4]}
    assert "line 5" in said(table)


def test_a_row_whose_cells_may_have_shifted_is_refused_or_left_out(tmp_path):
    content = "name,y\na,1\nSmith, J,2\nc,3\n"
    with pytest.raises(InputError, match="Line 3 has 3 cells") as refusal:
        opened(tmp_path, content)
    assert plain(opened(tmp_path, content, **refusal.value.fix.changes["reading"]))["y"] == [1, 3]


def test_a_short_row_is_kept_with_a_warning(tmp_path):
    table = opened(tmp_path, "g,x,y\nA,1,2\nB,2\nC,3,4\n")
    assert plain(table)["y"] == [2, None, 4]
    assert [(problem.severity, "line 3" in problem.message) for problem in table.problems] == [("warning", True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ('name,y\na,1\n"b,2\nc,3\n', "Line 3 opens a quote"),
        ('n,t\n1,"a\n2,b\n3,"c"\n4,d\n', "Line 2 opens a quote"),
        ('"n,t\n1,2\n3,4\n', "Line 1 opens a quote"),
        (bytes(range(256)) * 4, "binary"),
        (b"%PDF-1.7\n", "PDF"),
        ('[{"x": 1}]', "JSON"),
        (b"PK\x03\x04 cut short", "damaged workbook"),
    ],
)
def test_a_file_without_a_table_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, content)


@pytest.mark.parametrize(
    "choice", [{"encoding": "klingon"}, {"encoding": "base64"}, {"header_row": 9}, {"kinds": {"z": "date"}}]
)
def test_a_bad_choice_is_refused_by_name(tmp_path, choice):
    with pytest.raises(InputError) as refusal:
        opened(tmp_path, CLEAN, **choice)
    assert refusal.value.field in choice


def test_files_past_the_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="limit is 100,000"):
        opened(tmp_path, "1," * dialect.MOST_COLUMNS + "1\n")
    monkeypatch.setattr(sources, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        opened(tmp_path, CLEAN)


def test_a_name_is_taken_literally(tmp_path):
    (tmp_path / "é1.csv").write_text("x\n1\n")
    with pytest.raises(InputError, match="no file"):
        load(tmp_path / "é[1].csv")
    (tmp_path / "é[1].csv").write_text(CLEAN)
    assert plain(load(str(tmp_path / "é[1].csv"), Reading())) == SHOPS
