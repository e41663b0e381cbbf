"""A tree drawn from left to right, and its leaves as rules."""

from collections.abc import Iterator

import numpy as np

from resample_gui.core.data.table import SECONDS_A_DAY, Column
from resample_gui.core.models.fitted import FittedModel
from resample_gui.core.models.tree_fit import Branch, TreeFit
from resample_gui.core.rounding import as_given, measured_percent, number
from resample_gui.report.chart import Axis, Chart, Line, Texts
from resample_gui.report.content import Cell, Grid
from resample_gui.report.wording import whole

_MOST_DRAWN, _DEEPEST_DRAWN, _DEEPEST_LISTED = 14, 5, 8


def tree_of(fit: TreeFit, model: FittedModel, title: str, positive: int) -> tuple[Chart, Grid]:
    trees = (fit.branches(depth) for depth in range(_DEEPEST_DRAWN, 0, -1))
    root = next(tree for tree in trees if len(list(_ends(tree, (), model))) <= _MOST_DRAWN)
    drawing = _Drawing(model, positive, max(len(rules) for rules, _ in _ends(root, (), model)))
    drawing.add(root, 0, "")
    lines, width = np.array(drawing.points).T, drawing.depth + 1.5
    lift = 0.1 + 0.02 * len(drawing.answers)
    x, y, texts = zip(*drawing.answers, *((x, y - lift, text) for x, y, text in drawing.questions))
    leaves = f"{root.leaves:,} {'leaf' if root.leaves == 1 else 'leaves'}"
    chart = Chart(
        "Model",
        f"{title}: {leaves}{', of which the first branches are drawn' if len(drawing.answers) < root.leaves else ''}",
        Axis(limits=(-0.05, width), ticks=()),
        Axis(limits=(-0.9, len(drawing.answers) - 0.4), ticks=(), reversed=True),
        [Line(lines[0], lines[1], colour="training", width=1.5), Texts(x, y, texts)],
        caption="Follow the branches that a row meets from left to right. At the end stand its prediction and the "
        "number of training rows there.",
    )
    rows: list[list[Cell]] = [
        [" and ".join(rules) or "every row", whole(end.rows), _answer(end, model, positive)]
        for rules, end in _ends(fit.branches(_DEEPEST_LISTED), (), model)
    ]
    return chart, Grid("Leaves", ["Rows with", "n", "Prediction"], rows, is_detail=len(rows) > 32)


def _sides(branch: Branch, model: FittedModel) -> tuple[str, str]:
    if branch.cut is None:
        levels = model.coding.levels[branch.column]
        other = f"= {levels[1 - levels.index(branch.level)]}" if len(levels) == 2 else f"≠ {branch.level}"
        return f"{branch.column} {other}", f"{branch.column} = {branch.level}"
    cut = as_given(branch.cut)
    if branch.column in model.coding.dates:
        cut = Column("", "date", np.zeros(0)).spell(round(branch.cut * SECONDS_A_DAY))
    return f"{branch.column} ≤ {cut}", f"{branch.column} > {cut}"


def _ends(branch: Branch, rules: tuple[str, ...], model: FittedModel) -> Iterator[tuple[tuple[str, ...], Branch]]:
    if not branch.children:
        yield rules, branch
        return
    for child, rule in zip(branch.children, _sides(branch, model)):
        yield from _ends(child, (*rules, rule), model)


def _answer(end: Branch, model: FittedModel, positive: int) -> str:
    levels, further = model.coding.response.levels, f", in {end.leaves:,} leaves" if end.leaves > 1 else ""
    if not levels:
        return f"{number(end.prediction[0])}{further}"
    shown = positive if len(levels) == 2 else int(end.prediction.argmax())
    return f"{measured_percent(end.prediction[shown])} {levels[shown]}{further}"


class _Drawing:
    """Each end has a row of its own, and each question stands over the branch that it leads along."""

    def __init__(self, model: FittedModel, positive: int, depth: int) -> None:
        self.model, self.positive, self.depth = model, positive, depth
        self.points: list[tuple[float, float]] = []
        self.questions: list[tuple[float, float, str]] = []
        self.answers: list[tuple[float, float, str]] = []

    def add(self, branch: Branch, x: int, rule: str) -> float:
        """Returns the row that it stands in."""
        if branch.children:
            rows = [self.add(child, x + 1, own) for child, own in zip(branch.children, _sides(branch, self.model))]
            y = sum(rows) / 2
            self.points += [(x, rows[0]), (x, rows[1]), (np.nan, np.nan)]
        else:
            y = len(self.answers)
            self.answers.append(
                (self.depth + 0.75, y, f"{_answer(branch, self.model, self.positive)} (n = {branch.rows:,})")
            )
        self.points += [(max(x - 1, -0.05), y), (x if branch.children else self.depth, y), (np.nan, np.nan)]
        if rule:
            self.questions.append((x - 0.5, y, rule))
        return y
