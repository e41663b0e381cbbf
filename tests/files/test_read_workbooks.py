from datetime import date

import openpyxl
import pandas as pd
import pytest
import xlwt
from files.reading_cases import plain, said

from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader import load, preview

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
