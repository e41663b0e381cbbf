"""The report of a permutation test."""

import numpy as np

from resample_gui.core.methods.model_score import ModelScore
from resample_gui.core.methods.permutation import FamilyResult, PermutationResult
from resample_gui.core.prediction.comparison import told_apart
from resample_gui.core.problems import counted
from resample_gui.core.rounding import number
from resample_gui.core.shuffling.p_values import SIGNIFICANT
from resample_gui.report.chart import Axis, Chart, Mark, Rule, Trace, as_span
from resample_gui.report.content import Cell, Grid, Report
from resample_gui.report.estimation import family
from resample_gui.report.estimation.bootstrap import replicates_sheet
from resample_gui.report.estimation.estimands import family_phrase, statistic_phrase
from resample_gui.report.histogram import Histogram
from resample_gui.report.model_names import model_phrase
from resample_gui.report.prediction.findings import task
from resample_gui.report.wording import (
    arrangements,
    capital,
    error_figure,
    figure,
    p_figure,
    p_phrase,
    provenance,
    whole,
)

_MOST_LINES = 8
_SIDES = {"two_sided": "two-sided", "less": "one-sided, for smaller values", "greater": "one-sided, for larger values"}


def report(result: PermutationResult, focus: int | None, full: bool, along: str | None) -> Report:
    entry, sides, test = result.entries[0], _SIDES[result.alternative], result.null.test
    name, subject = _names(result)
    p_value, p = p_figure(entry.p_value, result.least_p_value), p_phrase(entry.p_value, result.least_p_value)
    how = arrangements(result.total if result.exact else result.done, result.exact)
    estimate = "undefined" if entry.estimate is None else number(entry.estimate)
    headline = f"{capital(subject)} is {estimate}.{_adjusted(result)}"
    results = f"With n = {result.rows_used:,}, {subject} was {estimate}.{_adjusted(result)}"
    if entry.p_value is not None:
        headline += f" {_verdict(result, entry.p_value)}: {p} ({sides})."
        observed = f", test statistic {number(result.observed)}" if test else ""
        results += f" A permutation test over {how} gave {p} ({sides}{observed})."
    error = error_figure(entry.more["p_value_error"])
    row: list[Cell] = [name, figure(entry.estimate), p_value, error, whole(result.done)]
    statistic = f" The test statistic was {_test_phrase(test)}." if test else ""
    return Report(
        title=f"Permutation test of {subject}",
        headline=headline,
        results=results,
        methods=(
            f"We tested {subject} by a permutation test ({sides}) over {how}, made by "
            f"{result.null.arrangements.description}.{statistic} {provenance(result)}"
        ),
        charts=[_null_distribution(result, name, subject, how)],
        grids=[Grid("Results", ["Statistic", "Observed", "p-value", "Monte Carlo error", "Arrangements"], [row])],
        sheets=[replicates_sheet([test or entry.name], result.replicates[:, None])],
    )


def _names(result: PermutationResult) -> tuple[str, str]:
    """What is tested: for a table or an axis, and for mid-sentence."""
    statistic = result.method.statistic
    if not isinstance(statistic, ModelScore):
        return result.name, statistic_phrase(statistic, result.name)
    candidates, metric = list(told_apart(statistic.models)), result.name.partition(" of ")[0]
    whose = model_phrase(candidates[0]) if len(candidates) == 1 else f"the best of {len(candidates):,} models"
    return f"{metric} of {whose}", f"the {metric} of predicting {task(statistic)} by {whose}"


def _test_phrase(test: str) -> str:
    return test if test.startswith("Welch") else f"the {test.lower()}"


def _null_distribution(result: PermutationResult, name: str, subject: str, how: str) -> Chart:
    histogram = Histogram.of(result.replicates, result.total)
    test = result.null.test
    statistic = result.method.statistic
    what = (
        f"{result.name.partition(' of ')[0]} for {statistic.response}" if isinstance(statistic, ModelScore) else subject
    )
    span = as_span(result.observed, None, None)
    observed = Rule(result.observed, upright=True, colour="accent", dash="solid", width=2.5, label="Observed")
    return Chart(
        "Null distribution",
        f"What chance gives for {subject}, over {how}",
        Axis(test or name),
        Axis("Arrangements", (0, histogram.top), whole_numbers=True),
        [histogram.bars(label="By chance"), observed],
        caption="The bars count the values that shuffled data gave, and the line is that of the real data. The "
        "p-value is the share of shuffles that were at least as extreme.",
        traces=[Trace(quantity=f"{test} test of {what}", name=name, span=span, curve=histogram.outline(), place=0)],
        layout="histogram",
    )


def _adjusted(result: PermutationResult) -> str:
    """What is tested in the estimate's place, where the two differ. With a space before it."""
    if result.null.adjusted is None or result.entries[0].p_value is None:
        return ""
    phrase, value = result.null.adjusted
    return "" if number(value) == number(result.entries[0].estimate) else f" {phrase} is {number(value)}."


def _verdict(result: PermutationResult, p_value: float) -> str:
    if result.least_p_value > SIGNIFICANT and result.complete:
        return f"This test cannot reach p = {SIGNIFICANT}, however large the effect, so it decides nothing"
    return "Chance alone rarely gives one so extreme" if p_value <= SIGNIFICANT else "Chance alone could give that"


def family_report(result: FamilyResult, focus: int | None, full: bool, along: str | None) -> Report:
    found, subject = family.Compared(result.family, result.entries, result.test), family_phrase(result.family)
    return Report(
        title=f"Permutation test of {subject}",
        headline=family.headline(found),
        results=family.results(found),
        methods=f"We tested {subject} ({_SIDES[result.alternative]}). {family.methods(found)} {provenance(result)}",
        charts=[_maxima(result, found)],
        grids=[family.comparisons_grid([found]), family.groups_grid(result.family)],
        sheets=[replicates_sheet(["least", "greatest", "overall"], result.replicates)],
    )


def _maxima(result: FamilyResult, found: family.Compared) -> Chart:
    histogram = Histogram.of(result.test.maxima.values, result.total)
    scores = result.test.observed
    several = len(result.entries) > 1
    marks: list[Mark] = [histogram.bars(label="By chance")]
    for rank, at in enumerate(np.argsort(-scores)[:_MOST_LINES].tolist()):
        marks.append(
            Rule(
                scores[at],
                upright=True,
                colour=rank if several else "accent",
                dash="solid",
                width=2.5,
                label=found.labels[at],
            )
        )
    size = "studentized difference, as a normal score" if result.null.test else "difference"
    return Chart(
        "Null distribution",
        f"What chance gives for {found.title}, over {counted(result.done, 'arrangement')}",
        Axis(f"{'Largest' if several else 'Size of the'} {size}"),
        Axis("Arrangements", (0, histogram.top), whole_numbers=True),
        marks,
        caption="The bars count the most extreme comparison in each shuffle, and each line is one comparison in the "
        "real data. Its p-value is the share of shuffles that reach it. For the intervals too, use the bootstrap.",
    )
