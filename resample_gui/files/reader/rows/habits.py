"""Learns from the first rows how the file writes its numbers and dates."""

from collections import Counter
from itertools import islice, zip_longest

from resample_gui.core.spec.reading import DateOrder, Decimal
from resample_gui.files.reader.cells.dates import Dates
from resample_gui.files.reader.cells.numbers import Numbers
from resample_gui.files.reader.cells.words import Cells, Words
from resample_gui.files.reader.contents import Habits
from resample_gui.files.reader.shape.layout import Layout

_COLUMNS_LOOKED_AT = 2000


def habits_of(layout: Layout) -> Habits:
    columns = list(islice(zip(zip_longest(*layout.sample, fillvalue=""), layout.classes), _COLUMNS_LOOKED_AT))
    numbers = [cell for cells, found in columns if found == "number" for cell in cells]
    marks = Numbers(_as_cells(numbers)).marks if numbers else Counter()
    decimal: Decimal | None = "," if marks[","] > marks["."] else "." if marks["."] else None
    dated = [cells for cells, found in columns if found == "date"][:50]
    fits = [Dates(_as_cells(list(cells)), ("day_first", "month_first")).orders for cells in dated]
    orders: set[DateOrder] = {fit[0] for fit in fits if len(fit) == 1}
    return Habits(decimal, orders.pop() if len(orders) == 1 else None, layout.separator == "semicolon")


def _as_cells(words: list[str]) -> Cells:
    return Cells([Words.one_each(words)])
