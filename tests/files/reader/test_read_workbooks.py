import re
import zipfile
from datetime import date, time, timedelta

import openpyxl
import pandas as pd
import pytest
import xlwt
from files.reader.reading_cases import offered, plain, said, warned

from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader import load, preview
from resample_gui.files.reader.formats import sheets, sources

SHEET = [
    ["Field trial", None, None, None],
    [None] * 4,
    ["plot", "sown", "yield\n(t)", "zip"],
    ["A", date(2020, 3, 4), 1.234, "01234"],
    ["B", date(2020, 3, 5), "2,5", "02139"],
    ["C", date(2020, 3, 6), 0.1 + 0.7, "10001"],
    ["Total", None, 4.5, None],
]
TRIAL = {
    "plot": ["A", "B", "C"],
    "sown": ["2020-03-04", "2020-03-05", "2020-03-06"],
    "yield (t)": [1.234, 2.5, 0.1 + 0.7],
    "zip": ["01234", "02139", "10001"],
}


def save(path, sheets):
    if path.suffix != ".xls":
        with pd.ExcelWriter(path) as writer:
            for name, rows in sheets.items():
                pd.DataFrame(rows, dtype=object).to_excel(writer, sheet_name=name, header=False, index=False)
        return
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="YYYY-MM-DD")
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for row, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                sheet.write(row, place, cell, *[dated] * isinstance(cell, date))
    book.save(path)


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(tmp_path, suffix):
    path = tmp_path / f"book{suffix}"
    save(path, {"Blank": [], "About": [["Read me"]], "Trial": SHEET, "2024": [["x"], [1], [2]]})
    table = load(path)
    assert plain(table) == TRIAL
    assert all(word in said(table) for word in ('"Trial"', '"2024"', "Total", "Field trial"))
    assert plain(load(path, Reading(sheet=2024))) == {"x": [1, 2]}
    assert preview(path).sheets == ("Blank", "About", "Trial", "2024")
    with pytest.raises(InputError, match='Did you mean "Trial"'):
        load(path, Reading(sheet="trail"))
    with pytest.raises(InputError, match="empty"):
        load(path, Reading(sheet="Blank"))


def test_the_header_row_is_the_row_that_the_spreadsheet_shows(tmp_path):
    book = openpyxl.Workbook()
    for row, cells in enumerate([["x", "y"], [1, "#DIV/0!"], [2, 5]], 4):
        for place, cell in enumerate(cells, 3):
            book.active.cell(row, place, cell)
    book.save(path := tmp_path / "book.xlsx")
    assert preview(path).detected.header_row == 4
    assert plain(load(path, Reading(header_row=4))) == {"x": [1, 2], "y": [None, 5]}


def test_content_decides_the_format_and_not_the_name(tmp_path):
    save(path := tmp_path / "book.xlsx", {"Trial": SHEET})
    assert plain(load(path.rename(tmp_path / "book.csv"))) == TRIAL
    path.write_text("x\ty\n1\t2\n")
    assert plain(load(path)) == {"x": [1], "y": [2]}


def test_text_that_the_spreadsheet_did_not_split_is_split(tmp_path):
    save(path := tmp_path / "book.xlsx", {"Sheet": [["x,y"], ["1,2.5"], ["3,4"]]})
    assert plain(load(path)) == {"x": [1, 3], "y": [2.5, 4]}


def book_with(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


GROUPS = [["group", "mass"], ["control", 1], [None, 2], ["treated", 7], [None, 9]]


def save_with_merged_labels_and_a_hidden_row(path):
    if path.suffix == ".xlsx":
        book = book_with(GROUPS)
        for cells in ("A2:A3", "A4:A5"):
            book.active.merge_cells(cells)
        book.active.row_dimensions[3].hidden = True
        book.save(path)
    elif path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Sheet")
        for row, (label, mass) in enumerate(GROUPS):
            if label:
                sheet.write_merge(row, row + (row > 0), 0, 0, label)
            sheet.write(row, 1, mass)
        sheet.row(2).hidden = True
        book.save(path)
    else:
        from odf import opendocument, table, text

        (book := opendocument.OpenDocumentSpreadsheet()).spreadsheet.addElement(sheet := table.Table(name="Sheet"))
        for row, (label, mass) in enumerate(GROUPS):
            sheet.addElement(cells := table.TableRow(visibility="collapse" if row == 2 else "visible"))
            for value, rows in ((label, 1 + (row > 0)), (mass, 1)):
                cell = (
                    table.TableCell(valuetype="string", numberrowsspanned=rows) if value else table.CoveredTableCell()
                )
                if value:
                    cell.addElement(text.P(text=str(value)))
                cells.addElement(cell)
        book.save(str(path))


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_merged_labels_fill_down_and_hidden_rows_can_be_left_out(tmp_path, suffix):
    save_with_merged_labels_and_a_hidden_row(path := tmp_path / f"book{suffix}")
    table = load(path)
    assert plain(table) == {"group": ["control", "control", "treated", "treated"], "mass": [1, 2, 7, 9]}
    assert "1 hidden row of the sheet (3)" in warned(table)
    assert plain(load(path, Reading(**offered(table))))["mass"] == [1, 7, 9]


def test_a_hidden_sheet_is_never_first_choice(tmp_path):
    book = book_with([["x"], [1], [2], [3], [4]])
    book.active.sheet_state = "hidden"
    for word in ("answer", "yes", "no"):
        (book["Shown"] if "Shown" in book else book.create_sheet("Shown")).append([word])
    book.active = 1
    book.save(path := tmp_path / "book.xlsx")
    assert plain(table := load(path)) == {"answer": ["yes", "no"]} and '"Sheet" (hidden)' in said(table)


@pytest.mark.parametrize(("value", "expected"), [("", [None, None]), ("0", [None, None]), ("4", [4, 4])])
def test_formulas_without_a_saved_value_are_explained(tmp_path, value, expected):
    book_with([["a", "b"], [2, "=A2*2"], [2, "=A3*2"]]).save(first := tmp_path / "first.xlsx")
    with zipfile.ZipFile(first) as source, zipfile.ZipFile(path := tmp_path / "book.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb"<v ?/>|<v></v>", f"<v>{value}</v>".encode(), source.read(name)))
    assert plain(table := load(path))["b"] == expected
    assert ("2 formulas (B2 and B3)" in warned(table)) == (value != "4")


def test_durations_and_times_are_seconds(tmp_path):
    rows = [["took", "at"], [timedelta(hours=-2.5), time(9, 30)], [timedelta(hours=26, seconds=0.5), time(0, 0, 5)]]
    book_with(rows).save(path := tmp_path / "book.xlsx")
    assert plain(load(path)) == {"took": [-9000, 93_600.5], "at": [34_200, 5]}


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "XFD200"])
def test_a_stray_cell_is_left_out_without_filling_the_sheet(tmp_path, cell):
    book = book_with([[], [None, "x", "day"], [None, 1.5, date(2020, 3, 4)], [None, 3, date(2020, 3, 5)]])
    book.active[cell] = 7
    book.save(path := tmp_path / "book.xlsx")
    table = load(path)
    assert plain(table) == {"x": [1.5, 3], "day": ["2020-03-04", "2020-03-05"]} and cell in said(table)
    with sources.opened(path) as source, sheets.book_of(source) as opened_book:
        assert (opened_book.first_table().height, opened_book.first_table().width) == (4, 2)


def test_a_range_has_the_letters_that_the_spreadsheet_shows(tmp_path):
    book_with([[], [None, None, "x", "y", "z"], [None, None, 1, 2, 4], [None, None, 5, 3, 1]]).save(
        path := tmp_path / "book.xlsx"
    )
    assert str(preview(path).area) == "C2:E4"
    assert plain(load(path, Reading(range="D2:E4"))) == {"y": [2, 3], "z": [4, 1]}


def save_ods_with_a_stray_cell(path, gap):
    from odf import opendocument, table, text

    (book := opendocument.OpenDocumentSpreadsheet()).spreadsheet.addElement(sheet := table.Table(name="Trial"))
    for words, indent, repeats in [(["x"], 0, 1), (["1"], 0, 1), (["5"], 0, 1), ([], 1, gap), (["oops"], 25, 1)]:
        sheet.addElement(row := table.TableRow(numberrowsrepeated=repeats))
        if indent:
            row.addElement(table.TableCell(numbercolumnsrepeated=indent))
        for word in words:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=word))
        # LibreOffice pads each row to the sheet's edge.
        row.addElement(table.TableCell(numbercolumnsrepeated=16_000))
    book.save(str(path))


def test_a_stray_cell_in_ods_is_left_out_or_refused_before_the_sheet_is_filled(tmp_path, monkeypatch):
    save_ods_with_a_stray_cell(path := tmp_path / "book.ods", 49_996)
    assert plain(table := load(path)) == {"x": [1, 5]} and "Z50000" in said(table)
    save_ods_with_a_stray_cell(path, 1_048_572)
    monkeypatch.delattr(sheets, "CalamineWorkbook")
    with pytest.raises(InputError, match='"Trial" reaches to column Z and row 1048576, but only 4 cells'):
        load(path)


def test_a_stray_cell_in_an_old_workbook_is_left_out(tmp_path):
    sheet = (book := xlwt.Workbook()).add_sheet("Sheet")
    for row, place, value in [(1, 1, "x"), (2, 1, 1.5), (3, 1, 0), (65_535, 25, "left over")]:
        sheet.write(row, place, value)
    book.save(path := tmp_path / "book.xls")
    assert plain(table := load(path)) == {"x": [1.5, 0]} and "Z65536" in said(table)
