"""Files of many blocks, with the blocks made small so that the files need not be large."""

import pytest
from files.reader.reading_cases import opened, plain, said

from resample_gui.core.problems import InputError
from resample_gui.core.running.stopping import Stopped, stop_when
from resample_gui.files.reader import load, preview
from resample_gui.files.reader.formats import text
from resample_gui.files.reader.rows import blocks, body

ROWS, LATE = 6000, 4000


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(body, "BLOCK_BYTES", 15_000)
    monkeypatch.setattr(body, "TAIL_BYTES", 2_000)
    monkeypatch.setattr(text, "HEAD_BYTES", 20_000)


def with_late_row(row: str, end: str = "\n") -> str:
    rows = [f"{10000 + n},{n}.5,item {n}" for n in range(ROWS)]
    rows[LATE] = row
    return end.join(["zip,x,name", *rows, ""])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("row", "expected", "mention"),
    [
        ("1,oops,a", [1, None, "a"], "oops"),
        ('1,"1,200.5",a', [1, 1200.5, "a"], "thousands"),
        ("1,n.d.,a", [1, None, "a"], "n.d."),
        ("01234,2,a", ["01234", 2, "a"], "01234"),
        ("1,2", [1, 2, None], f"line {LATE + 2}"),
        ("1,2,a, b", [1, 2, "a, b"], f"line {LATE + 2}"),
        ("1,2," + "long é" * 20, [1, 2, "long é" * 20], ""),
    ],
)
def test_an_odd_row_far_down_is_read_like_one_at_the_top(tmp_path, row, expected, mention, end):
    table = opened(tmp_path, with_late_row(row, end))
    assert table.rows == ROWS
    assert [cells[LATE] for cells in plain(table).values()] == expected
    assert plain(table)["x"][-1] == ROWS - 0.5
    assert mention in said(table)


@pytest.mark.parametrize("row", ["", ",,", "# paused", "zip,x,name", "Total,5,"])
def test_a_row_that_is_not_data_is_found_far_down(tmp_path, row):
    table = opened(tmp_path, with_late_row(row))
    assert (table.rows, [column.missing for column in table.columns]) == (ROWS - 1, [0, 0, 0])
    assert f"line {LATE + 2}" in said(table)


@pytest.mark.parametrize("row", ['1,2,"a', "1,2,3,4"])
def test_a_refusal_names_its_line(tmp_path, row):
    with pytest.raises(InputError, match=f"Line {LATE + 2:,}"):
        opened(tmp_path, with_late_row(row))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    assert plain(opened(tmp_path, with_late_row("1,2,café").encode(encoding)))["name"][LATE] == "café"


def test_numbers_that_turn_into_labels_keep_their_spelling(tmp_path):
    cells = ["1.50"] * 4000 + [f"k{n}" for n in range(4000)]
    assert plain(opened(tmp_path, "n,x\n" + "".join(f"7,{cell}\n" for cell in cells)))["x"] == cells


def test_line_breaks_in_cells_survive_the_cuts(tmp_path):
    table = opened(tmp_path, "n,t\n" + "".join(f'{n},"a\n{n},b\nc"\n' for n in range(ROWS)))
    assert plain(table) == {"n": list(range(ROWS)), "t": [f"a {n},b c" for n in range(ROWS)]}
    assert plain(preview(tmp_path / "data.csv").table)["t"][-1].endswith("b c")


def test_three_hundred_columns(tmp_path):
    names = [f"v{n}" for n in range(300)]
    table = opened(tmp_path, "\n".join(",".join(map(str, row)) for row in [names, range(300), range(300, 0, -1)]))
    assert (plain(table), table.problems) == ({name: [n, 300 - n] for n, name in enumerate(names)}, ())


@pytest.mark.parametrize(("cell", "expected"), [("5", 5), ("007", "007"), ("10E2", "10E2"), ("n.d.", None)])
def test_a_wide_file_keeps_labels_codes_and_gaps(tmp_path, cell, expected):
    width = blocks.WIDE + 200
    rows = [[f"s{row}", *(str((row * 7 + place * place) % 50 + 100) for place in range(width))] for row in range(12)]
    rows[9][-1] = cell
    lines = [["id", *(f"v{place}" for place in range(width))], *rows, ["Source: the lab"]]
    table = plain(opened(tmp_path, "\n".join(map(",".join, lines))))
    assert (table["id"], table["v3"]) == ([row[0] for row in rows], [float(row[4]) for row in rows])
    assert table[f"v{width - 1}"][9] == expected


def test_a_second_table_far_down_ends_the_first(tmp_path):
    table = opened(tmp_path, with_late_row("Total,9,\n\nsite,depth,area,volume\nA,1,2,3\nB,4,5,6"))
    assert table.rows == LATE and plain(table)["x"][LATE - 1] == LATE - 0.5
    assert f"line {LATE + 4}" in said(table)


def test_progress_rises_to_one_and_a_stop_ends_it(tmp_path):
    (path := tmp_path / "data.csv").write_text(with_late_row("1,2,a"))
    shares = []
    load(path, progress=shares.append)
    assert shares == sorted(shares) and shares[0] < 0.3 and shares[-1] == 1
    shares.clear()
    with stop_when(lambda: bool(shares)), pytest.raises(Stopped):
        load(path, progress=shares.append)
    assert len(shares) == 1


def test_a_preview_reads_only_the_start(tmp_path):
    (path := tmp_path / "data.csv").write_text(with_late_row('1,2,"a'))
    seen = preview(path)
    assert (seen.error, seen.whole, seen.cells[0]) == (None, False, (0, ["zip", "x", "name"]))
    assert (seen.detected.separator, seen.detected.header_row) == ("comma", 1)
