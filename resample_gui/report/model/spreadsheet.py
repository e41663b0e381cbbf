"""A regression as a spreadsheet's formula, in English names, with a point for decimals."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from resample_gui.core.data.expressions import Node, columns_of
from resample_gui.core.data.rows import complete_in
from resample_gui.core.data.table import Table
from resample_gui.core.design.design import MISSING_LEVEL
from resample_gui.core.models.fitted import FittedModel
from resample_gui.core.models.regression.equation import LinearFit, LogLink
from resample_gui.core.spec.reading import column_letters
from resample_gui.report.content import Spreadsheet

# Excel's limits: the characters in a formula, the arguments of a function, and the characters in a text.
_LONGEST, _MOST_ARGUMENTS, _LONGEST_TEXT = 8_192, 255, 250
# A spreadsheet counts days from the end of 1899.
_DAY_OF_1970 = 25_569
_FUNCTIONS = {"log": "LN", "log10": "LOG10", "exp": "EXP", "sqrt": "SQRT", "abs": "ABS", "floor": "INT"}


def spreadsheet_of(model: FittedModel, positive: int, table: Table) -> Spreadsheet | None:
    """None if it would be too long. A row that the model would flag as missing or unseen gives #N/A."""
    fit = model.part(LinearFit)
    if fit is None or np.count_nonzero(fit.own) > _LONGEST / 20 or not np.isfinite(fit.own).all():
        return None
    cells, response = _Cells(model, table), model.coding.response
    sums = {
        level: cells.sum(fit.columns.model_matrix.summands(beta)) for level, beta in model.equations(positive).items()
    }
    if len(response.levels) > 2:
        odds = {level: f"EXP({each})" for level, each in sums.items()}
        total = f"(1+{'+'.join(odds.values())})"
        formulas = {f"P({level})": f"{each}/{total}" for level, each in ({response.levels[0]: "1"} | odds).items()}
    elif response.levels:
        formulas = {f"P({response.levels[positive]})": f"1/(1+EXP(-({sums['']})))"}
    else:
        formulas = {f"predicted {response.name}": f"EXP({sums['']})" if isinstance(fit.link, LogLink) else sums[""]}
    checks = ",".join(dict.fromkeys(cells.checks))
    written = [f"=IF(AND({checks}),{each},NA())" if checks else f"={each}" for each in formulas.values()]
    if max(map(len, written)) > _LONGEST or len(cells.letters) > _MOST_ARGUMENTS or cells.most_levels > _MOST_ARGUMENTS:
        return None
    return Spreadsheet(list(cells.letters), cells.example(), list(formulas), written)


def _text(text: str) -> str:
    """In quotes. A line break or a tab would end the cell when it is pasted."""
    parts = re.findall(rf"[^\x00-\x1f]{{1,{_LONGEST_TEXT}}}|[\x00-\x1f]", text) or [""]
    return "&".join(f"CHAR({ord(part)})" if "" < part < " " else '"' + part.replace('"', '""') + '"' for part in parts)


def _number(value: float) -> str:
    text = f"{value:.15G}"
    return f"({text})" if value < 0 else text


class _Cells:
    """Gives each column that is needed the next letter. A column that is plain arithmetic is written out."""

    def __init__(self, model: FittedModel, table: Table) -> None:
        self.levels, self.medians, self.table = model.coding.levels, model.medians, table
        self.letters: dict[str, str] = {}
        self.checks: list[str] = []
        self.most_levels = 0

    def sum(self, summands: Iterable[tuple[float, Node]]) -> str:
        slopes: dict[Node, float] = {}
        for slope, node in summands:
            slopes[node] = slopes.get(node, 0) + float(slope)
        terms = [
            f"{slope:+.15G}*{self._spell(node, self._predictor)}"
            for node, slope in slopes.items()
            if slope and node != 1.0
        ]
        return f"{slopes.get(1.0, 0):.15G}{''.join(terms)}"

    def example(self) -> list[str | float]:
        row = int(np.argmax(complete_in(self.table, self.letters)))
        columns = [self.table.column(name) for name in self.letters]
        return [float(each.values[row]) if each.kind == "number" else each.spell(each.values[row]) for each in columns]

    def _cell(self, name: str) -> str:
        return self.letters.setdefault(name, f"{column_letters(len(self.letters))}2")

    def _predictor(self, name: str) -> str:
        used: list[str] = []
        value = self._value(name, used)
        present = f"COUNT({','.join(dict.fromkeys(used))})={len(set(used))}" if used else "TRUE"
        if self.medians is None:
            self.checks.append(present)
            return value
        median = _number(self.medians[name])
        return f"IF({present},{value if value in used else f'IFERROR({value},{median})'},{median})"

    def _value(self, name: str, used: list[str]) -> str:
        column = self.table.column(name)
        tree = column.origin.arithmetic if column.origin else None
        if tree is not None and all(
            each in self.table.by_name and self.table.column(each).kind != "category" for each in columns_of(tree)
        ):
            return self._spell(tree, lambda inner: self._value(inner, used))
        used.append(cell := self._cell(name))
        return f"({cell}-{_DAY_OF_1970})" if column.kind == "date" else cell

    def _is(self, name: str, level: str) -> str:
        levels, cell = self.levels[name], self._cell(name)
        # A spreadsheet's = ignores case, as the reader usually does.
        exact = len({each.casefold() for each in levels}) < len(levels)

        def test(level: str) -> str:
            text = _text("" if level == MISSING_LEVEL and self.medians is not None else level)
            return f"EXACT({cell},{text})" if exact else f'({cell}&""={text})'

        self.most_levels = max(self.most_levels, len(levels))
        self.checks.append(f"OR({','.join(map(test, levels[: _MOST_ARGUMENTS + 1]))})")
        return test(level)

    def _spell(self, node: Node, column: Callable[[str], str]) -> str:
        if isinstance(node, float):
            return _number(node)
        if isinstance(node, str):
            return column(node)
        if node.name == "is":
            return self._is(*map(str, node.arguments))
        first, *second = (self._spell(each, column) for each in node.arguments)
        if second:
            return f"({first}{node.name}{second[0]})"
        if node.name == "beyond":
            return f"MAX({first},0)"
        return f"LOG({first},2)" if node.name == "log2" else f"{_FUNCTIONS[node.name]}({first})"
