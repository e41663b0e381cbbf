"""Random tables, written in random dialects, come back as they were."""

import csv
import io
from datetime import date, timedelta
from random import Random

import pytest
from files.reading_cases import opened, plain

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
