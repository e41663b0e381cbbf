import csv
import io

import numpy as np

from resample_gui.files.tables import as_text, write_table


def test_text_that_a_spreadsheet_would_run_stays_text():
    row = next(csv.reader(io.StringIO(as_text([["=1+1", "+a", "-b", "@c", " =d", "a,b", -1.5]]))))
    assert row == ["'=1+1", "'+a", "'-b", "'@c", "' =d", "a,b", "-1.5"]


def test_numbers_keep_every_digit_and_undefined_ones_are_empty(tmp_path):
    values = [0.1 + 0.2, 1e-300, 123456789012345678]
    write_table([["größe"], *[values] * 1200, [None, float("nan")]], tmp_path / "t.csv", None)
    rows = list(csv.reader((tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (rows[0], rows[-1], len(rows)) == (["größe"], ["", ""], 1202)
    assert [float(rows[1][0]), float(rows[1][1]), int(rows[1][2])] == values


def test_plain_rows_are_written_as_any_others_are(tmp_path):
    words = ["Yes", "größe 2", "annulled", "null", "=1", "-", "a,b", 'say "a"', "a\\", "],[", "a\nb", "", " a"]
    for word in words:
        records = [["n", "x", "word", "gap"], *([np.int64(n), n / 7, word, np.nan] for n in range(3))]
        write_table(records, tmp_path / "t.csv", None)
        assert (tmp_path / "t.csv").read_bytes().decode("utf-8-sig") == as_text(records)
