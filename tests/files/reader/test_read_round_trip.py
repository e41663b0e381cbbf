"""Random tables, written in random dialects and layouts, come back as they were."""

import csv
import io
from datetime import date, timedelta
from random import Random

import openpyxl
import pytest
from files.reader.reading_cases import opened, plain

from resample_gui.core.spec.reading import Area, Reading
from resample_gui.files.reader import load, needs_preview

NAMES = ["id", "mass", "Größe", "unit price", "n", "dose (mg)", "day", "group", "x1", "load, kg"]
LEVELS = ["north", "São Tomé", "a, b", "None", 'the "best"', "x;y", "B12", "low dose"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]


def random_table(random: Random) -> dict[str, list]:
    """The first row has no gaps, and settles the decimal mark and the order of dates."""
    rows, table = random.choice([2, 3, 8, 40]), {}
    kinds = ["real", *random.choices(["real", "whole", "level", "date"], k=random.randrange(5))]
    for name, kind in zip(random.sample(NAMES, len(kinds)), random.sample(kinds, len(kinds))):
        draw = {
            "real": lambda: round(random.uniform(-1, 1) * 10 ** random.randrange(7), random.randrange(1, 5)),
            "whole": lambda: random.randrange(10 ** random.randrange(1, 7)),
            "level": lambda: random.choice(LEVELS),
            "date": lambda: date(2020, 1, 1) + timedelta(random.randrange(900)),
        }[kind]
        first = {"real": 12.25, "date": date(2020, 3, 25)}.get(kind) or draw()
        table[name] = [first, *(None if random.random() < 0.1 else draw() for _ in range(rows - 2)), draw()]
    return table


def written(table: dict[str, list], random: Random) -> bytes:
    separator, decimal = random.choice(",;\t| "), random.choice(".,")
    thousands = random.choice(["", "", "'", "\u00a0", "." if decimal == "," else ","])
    dates, marker = random.choice(DATES), random.choice(["NA", "N/A", "?", "#N/A"] + [""] * (len(table) > 3))

    def spelt(cell):
        if isinstance(cell, int | float):
            return f"{cell:,}".translate({ord(","): thousands, ord("."): decimal})
        return cell.strftime(dates) if isinstance(cell, date) else cell or marker

    padding = [""] * random.choice([0, len(table) - 1]) * (separator != " ")
    above = random.choice(
        [[], [["Results of the spring survey", *padding], []], [["# logged by unit 4"], ["# rate: 5"]]]
    )
    below = random.choice([[], [], [[]], [[], ["Source: the survey office", *padding]]])
    quoting = csv.QUOTE_ALL if separator == " " or random.random() < 0.2 else csv.QUOTE_MINIMAL
    writer = csv.writer(
        text := io.StringIO(), delimiter=separator, lineterminator=random.choice(["\n", "\r\n", "\r"]), quoting=quoting
    )
    writer.writerows([*above, list(table), *(map(spelt, row) for row in zip(*table.values())), *below])
    return text.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def as_read(table: dict[str, list]) -> dict[str, list]:
    return {name: [str(cell) if isinstance(cell, date) else cell for cell in cells] for name, cells in table.items()}


@pytest.mark.parametrize("seed", range(6))
def test_random_tables_survive_random_dialects(tmp_path, seed):
    random = Random(seed)
    for _ in range(60):
        content = written(table := random_table(random), random)
        assert plain(opened(tmp_path, content)) == as_read(table), content


SETTINGS = [["Device: X200"], ["Operator", "Smith"], ["Wavelength", 600, "nm"], ["Gain", 2], ["Date:", "2020-01-01"]]
TRAITS = ["mass", "length", "width", "depth", "speed", "score"]


def measurements(random: Random) -> dict[str, list]:
    rows = random.choice([4, 9, 30])
    table = {"animal": [f"a{row}" for row in range(rows)]}
    for name in random.sample(TRAITS, random.choice([2, 4])):
        table[name] = [round(random.uniform(1, 90), 2) for _ in range(rows)]
    if random.random() < 0.5:
        table["diet"] = [["grass", "hay"][row % 2] for row in range(rows)]
    return table


def with_header(table: dict[str, list], random: Random) -> tuple[list[list], list[str]]:
    """The rows of a header in one of its styles, and the names that it stands for."""
    names = list(table)
    numbers = [name in TRAITS for name in names]
    style = random.choice(["plain", "hash", "gap", "units", "survey", "wrapped", "groups"])
    if style == "hash":
        return [[f"# {names[0]}", *names[1:]]], names
    if style == "gap":
        return [names, [], []], names
    if style == "units":
        return [names, ["[mm]" if number else "" for number in numbers]], names
    if style == "survey":
        return [names, ["", *["Response"] * (len(names) - 1)]], names
    if style == "wrapped":
        tops = ["total" if number else name for name, number in zip(names, numbers)]
        ends = [name if number else "" for name, number in zip(names, numbers)]
        return [tops, ends], [f"{top} {end}".strip() for top, end in zip(tops, ends)]
    if style == "groups" and sum(numbers) == 4:
        rows = [["", "Left", "", "Right", "", "diet"], ["animal", "x", "y", "x", "y", ""]]
        return [row[: len(names)] for row in rows], ["animal", "Left x", "Left y", "Right x", "Right y", "diet"]
    return [names], names


def laid_out(table: dict[str, list], random: Random) -> tuple[list[list], dict[str, list]]:
    header, names = with_header(table, random)
    above = random.choice([[], [["Feeding trial"]], [*random.sample(SETTINGS, 4), []], [["Feeding trial, spring"], []]])
    below = random.choice([[], [["Remarks"], ["", "none"]], [["Confidential"]], [[], ["Source: the farm"]]])
    return [*above, *header, *map(list, zip(*table.values())), *below], dict(zip(names, table.values()))


def saved(folder, rows: list[list], random: Random):
    if random.random() < 0.15:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        book.save(folder / "data.xlsx")
        return folder / "data.xlsx"
    width = random.choice([0, max(map(len, rows))])
    with (folder / "data.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=random.choice(",;\t")).writerows(row + [""] * (width - len(row)) for row in rows)
    return folder / "data.csv"


@pytest.mark.parametrize("seed", range(4))
def test_random_tables_survive_random_layouts_with_no_warning(tmp_path, seed):
    random = Random(seed)
    for _ in range(60):
        rows, expected = laid_out(measurements(random), random)
        table = load(saved(tmp_path, rows, random))
        assert (plain(table), needs_preview(table)) == (expected, False), rows


@pytest.mark.parametrize("seed", range(2))
def test_of_two_blocks_the_first_is_read_with_a_doubt_and_a_range_gives_the_second(tmp_path, seed):
    random = Random(seed)
    for _ in range(40):
        (upper, first), (lower, second) = (laid_out(measurements(random), random) for _ in range(2))
        if list(first) == list(second):
            continue
        path = saved(tmp_path, rows := [*upper, [], *lower], random)
        table = load(path)
        assert needs_preview(table) and plain(table) in (first, second), rows
        area = Area(len(upper) + 1, 0, len(rows), len(second))
        assert plain(load(path, Reading(range=str(area)))) == second, rows


def test_a_sentence_above_aligned_columns_is_never_their_header(tmp_path):
    random = Random(1)
    words = ["the", "readings", "were", "taken", "near", "old", "pier", "every", "morning", "since", "spring"]
    for _ in range(60):
        table = measurements(random)
        sentence = " ".join(random.sample(words, random.randrange(3, 9))).capitalize() + random.choice(["", "."])
        lines = ["".join(f"{cell:>9}" for cell in row) for row in [list(table), *zip(*table.values())]]
        assert plain(opened(tmp_path, "\n".join([sentence, *lines]))) == table, sentence
        assert "Column 1" in plain(opened(tmp_path, "\n".join([sentence, *lines[1:]]))), sentence
