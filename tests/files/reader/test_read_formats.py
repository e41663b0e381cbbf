"""Encodings, archives and the files of statistics packages."""

import bz2
import gzip
import io
import tarfile
import zipfile
from datetime import date
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from files.reader.reading_cases import opened, plain, said, warned

from resample_gui.core.problems import InputError
from resample_gui.core.running.stopping import Stopped, stop_when
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader import load, needs_preview, preview
from resample_gui.files.reader.formats import sources

CSV, TABLE = b"x,y\n1,2\n3,5\n", {"x": [1, 3], "y": [2, 5]}


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred() -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("empty.csv"))
    return packed.getvalue()


def numbers_under(names: list[str]) -> str:
    return ";".join(names) + "\n" + "1,5;20\n2,5;30\n" * 200


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["возраст", "масса"]),
        ("cp1250", ["płeć", "średnia wysokość"]),
        ("cp1252", ["Größe", "Côte"]),
        ("cp1252", ["Temp °C", "µg/L"]),
    ],
)
def test_text_that_is_not_unicode_is_read_and_its_encoding_named(tmp_path, encoding, names):
    table = opened(tmp_path, numbers_under(names).encode(encoding))
    assert list(plain(table)) == names
    assert f"encoding {preview(tmp_path / 'data.csv').detected.encoding}" in said(table)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("gb18030", ["年龄", "体重"]), ("cp932", ["年齢", "グループ"]), ("cp1252", ["price (£)", "n"])],
)
def test_a_wrong_encoding_is_doubted_and_the_preview_spells_the_right_one(tmp_path, encoding, names):
    table = opened(tmp_path, content := numbers_under(names).encode(encoding))
    assert "encoding" in warned(table) and needs_preview(table)
    assert preview(tmp_path / "data.csv").spellings[encoding].split(", ")[0] in names[0]
    assert list(plain(opened(tmp_path, content, encoding=encoding))) == names


@pytest.mark.parametrize("end", ["\n", "\r"])
@pytest.mark.parametrize("word", ["é", "µ", "масса", "plain"])
def test_valid_utf8_is_read_as_that_however_late_it_shows(tmp_path, word, end):
    table = opened(tmp_path, f"x,unit{end}" + f"1.5,g{end}" * 300_000 + f"2,{word}{end}")
    assert (set(table.column("unit").levels), table.problems) == ({"g", word}, ())


def test_the_preview_spells_the_names_in_other_encodings(tmp_path):
    (path := tmp_path / "data.csv").write_bytes("вес\n1\n".encode("cp1251"))
    spellings = preview(path).spellings
    assert (spellings["cp1251"], spellings["cp1252"], "utf-8" in spellings) == ("вес", "âåñ", False)


@pytest.mark.parametrize(
    "content",
    [gzip.compress(CSV), zipped({"d/t.csv": CSV}), zipped({"t.csv": CSV, "README.txt": b"", "__MACOSX/._t.csv": b""})],
    ids=["gzip", "zip", "zip with notes"],
)
def test_one_table_in_an_archive_is_read(tmp_path, content):
    assert plain(opened(tmp_path, content)) == TABLE == plain(preview(tmp_path / "data.csv").table)


def test_a_workbook_in_an_archive_is_read(tmp_path):
    pd.DataFrame(TABLE).to_excel(book := io.BytesIO(), index=False)
    assert plain(opened(tmp_path, zipped({"t.xlsx": book.getvalue()}))) == TABLE


@pytest.mark.parametrize(
    "content",
    [gzip.compress(CSV * 500), gzip.compress(CSV * 500) + gzip.compress(CSV), zipped({"t.csv": CSV * 500})],
    ids=["gzip", "gzip that understates its size", "zip"],
)
def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch, content):
    monkeypatch.setattr(sources, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        opened(tmp_path, content)


REFUSED = {
    '2 files: "a.csv" and "b.csv"': zipped({"a.csv": CSV, "b.csv": CSV}),
    "Word document": zipped({"[Content_Types].xml": b"", "word/document.xml": b""}),
    "damaged": gzip.compress(CSV * 50)[:-12],
    "bzip2": bz2.compress(CSV),
    "tar archive": tarred(),
    "R data": gzip.compress(b"RDX3\nX\n\0\0\0"),
    "MATLAB": b"MATLAB 5.0 MAT-file, Platform",
    "HDF5": b"\x89HDF\r\n",
    "from SPSS": b"$FL2@(#) SPSS DATA FILE cut short",
    "as ARFF": b"@relation r\n@attribute a {x,y}\n@data\nz\n",
}


@pytest.mark.parametrize("name", REFUSED)
def test_anything_else_is_refused_by_name(tmp_path, name):
    with pytest.raises(InputError, match=name):
        opened(tmp_path, REFUSED[name])


SURVEY = pd.DataFrame(
    {
        "arm": [2.0, 1, 2, 1],
        "mood": [1.0, 3, 5, 4],
        "seen": [date(2020, 1, day) for day in (1, 2, 3, 4)],
        "id": list("abcd"),
    }
)
LABELS = {"arm": {1: "placebo", 2: "drug"}, "mood": {1: "low", 5: "high"}}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labelled_values_become_levels_in_the_order_of_their_codes(tmp_path, write):
    write(SURVEY, str(path := tmp_path / "survey.data"), variable_value_labels=LABELS)
    table = load(path)
    assert plain(table) == {
        "arm": ["drug", "placebo", "drug", "placebo"],
        "mood": [1, 3, 5, 4],
        "seen": ["2020-01-01", "2020-01-02", "2020-01-03", "2020-01-04"],
        "id": list("abcd"),
    }
    assert list(table.column("arm").levels) == ["placebo", "drug"] and '1 is "low"' in said(table)
    other = plain(load(path, Reading(kinds={"arm": "number", "mood": "category"})))
    assert (other["arm"], other["mood"]) == ([2, 1, 2, 1], ["low", "3", "high", "4"])
    assert plain(preview(path).table) == plain(table)


@pytest.mark.parametrize("name", ["trial.sas7bcat", "formats.sas7bcat"])
def test_sas_labels_come_from_the_catalogue_beside_the_file(tmp_path, name):
    frame = pd.DataFrame({"arm": [2.0, 1, 2], "sex": ["m", "f", "f"], "dose": [1.0, 2, 1]})
    formats = {"arm": "ARM8.", "sex": "$SEX."}
    pyreadstat.write_sas7bdat(frame, str(path := tmp_path / "trial.sas7bdat"), variable_format=formats)
    assert plain(load(path)) == frame.to_dict("list")
    # pyreadstat writes no catalogues. The ReadStat C library wrote this one, with the formats ARM and $SEX.
    (tmp_path / name).write_bytes(gzip.decompress(Path(__file__).with_name("labels.sas7bcat.gz").read_bytes()))
    labelled = {"arm": ["drug", "placebo", "drug"], "sex": ["male", "female", "female"], "dose": [1, 2, 1]}
    assert plain(load(path)) == labelled


def test_declared_missing_values_are_missing(tmp_path):
    ranges = {"x": [{"lo": 98, "hi": 99}]}
    pyreadstat.write_sav(pd.DataFrame({"x": [1.0, 98, 99]}), str(spss := tmp_path / "a.sav"), missing_ranges=ranges)
    assert plain(table := load(spss)) == {"x": [1, None, None]} and "98 to 99" in said(table)
    tagged = pd.DataFrame({"x": [1.0, "a", 3.0]})
    pyreadstat.write_dta(tagged, str(stata := tmp_path / "a.dta"), missing_user_values={"x": ["a"]})
    assert plain(load(stata)) == {"x": [1, None, 3]}


@pytest.mark.parametrize("write", [pyreadstat.write_xport, pyreadstat.write_por])
def test_transport_files_are_read(tmp_path, write):
    write(pd.DataFrame({"X": [1.5, None], "G": ["a", "b"]}), str(path := tmp_path / "data.bin"))
    assert plain(load(path)) == {"X": [1.5, None], "G": ["a", "b"]}


def test_a_stop_ends_the_reading_of_a_package_file(tmp_path):
    pyreadstat.write_sav(SURVEY, str(path := tmp_path / "a.sav"))
    with stop_when(lambda: True), pytest.raises(Stopped):
        load(path)


def test_arff_has_numbers_levels_text_dates_and_sparse_rows(tmp_path):
    content = (
        "% notes\n@RELATION my data\n@attribute 'leaf size' integer\n@attribute k {1,2}\n@attribute s string\n"
        "@attribute d date 'yyyy-MM-dd'\n@data\n1.5,2,'é, x',2020-01-31\n?,1,y,?\n{1 2, 2 z, 3 2020-02-01}\n"
    )
    assert plain(opened(tmp_path, content)) == {
        "leaf size": [1.5, None, 0],
        "k": ["2", "1", "2"],
        "s": ["é, x", "y", "z"],
        "d": ["2020-01-31", None, "2020-02-01"],
    }
