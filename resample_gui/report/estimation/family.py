"""What a family of comparisons found, in sentences and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.problems import listed
from resample_gui.core.result import Entry, known
from resample_gui.core.rounding import decimals, number, percent, written
from resample_gui.core.shuffling.adjusted import FamilyTest
from resample_gui.core.statistics.contrasts import Family
from resample_gui.report.content import Cell, Grid, KeyFigure
from resample_gui.report.estimation.estimands import Estimand, statistic_phrase
from resample_gui.report.estimation.family_chart import cell_centres, effect_title
from resample_gui.report.wording import (
    arrangements,
    capital,
    entry_decimals,
    figure_to,
    p_figure,
    p_phrase,
    whole,
    with_interval,
)

_MOST_IN_HEADLINE, _MOST_IN_RESULTS = 2, 20


@dataclass(frozen=True, eq=False)
class Compared:
    """One family's `entries`. They have an `interval`, as it is called, unless they are of a test alone."""

    family: Family
    entries: Sequence[Entry]
    test: FamilyTest | None
    interval: str = ""
    level: float = 0.95
    where: str = ""

    @property
    def subject(self) -> str:
        """`mean weight`."""
        return f"{self.family.statistic.of} {self.family.what}"

    @property
    def title(self) -> str:
        statistic = self.family.statistic
        what = f"Proportion {self.family.what}" if statistic.of == "proportion" else self.family.what
        return f"{what} by {' and '.join(filter(None, [statistic.by, statistic.across]))}{self.where}"

    @property
    def labels(self) -> list[str]:
        return [self.family.label(pair) for pair in self.family.pairs]

    @property
    def overall_p_value(self) -> float | None:
        has_any = any(entry.p_value is not None for entry in self.entries)
        return known(self.test.overall_p_value) if self.test and has_any else None

    def excludes(self, entry: Entry) -> bool | None:
        """Whether its interval leaves out no effect, if it has one."""
        if entry.low is None or entry.high is None:
            return None
        return not entry.low <= self.family.statistic.no_effect <= entry.high

    def rejects(self, p_value: float | None) -> bool | None:
        return None if p_value is None else p_value <= 1 - self.level + 1e-12

    def disagrees(self, entry: Entry) -> bool:
        return {self.excludes(entry), self.rejects(entry.p_value)} == {True, False}

    def is_clear(self, entry: Entry) -> bool:
        return {self.excludes(entry), self.rejects(entry.p_value)} - {None} == {True}

    def p_figure(self, value: float | None) -> KeyFigure:
        return p_figure(value, self.test.least_p_value if self.test else None)

    def p_phrase(self, value: float | None) -> str:
        return p_phrase(value, self.test.least_p_value if self.test else None)

    def value(self, entry: Entry) -> str:
        adjusted = "adjusted " if len(self.entries) > 1 and entry.p_value is not None else ""
        return with_interval(
            entry.estimate, entry.low, entry.high, adjusted + self.p_phrase(entry.p_value), interval=self.interval
        )


def headline(found: Compared) -> str:
    entries, labels, statistic = found.entries, found.labels, found.family.statistic
    if len(entries) == 1:
        subject = capital(statistic_phrase(statistic, found.family.names[0]))
        lacking = (
            " There is no interval, and the warnings say why." if found.interval and entries[0].low is None else ""
        )
        return (
            f"{subject}{found.where} is "
            f"{found.value(entries[0])}.{lacking}{_simple_effects(found)}{_disagreement(found)}"
        )
    ranked = sorted(range(len(entries)), key=lambda at: (entries[at].p_value or 1, -_distance(found, at)))
    clear = [at for at in ranked if found.is_clear(entries[at])]
    each = [f"{labels[at]} is {found.value(entries[at])}" for at in clear[:_MOST_IN_HEADLINE] or ranked[:1]]
    if not clear:
        finding = f"No single comparison is clear, which does not show that the groups are alike: {each[0]}."
    else:
        count = f"{len(clear):,} of {len(entries):,} comparisons {'is' if len(clear) == 1 else 'are'} clear"
        count = "Every comparison is clear" if len(clear) == len(entries) else count
        finding = f"{count}{'' if len(clear) == len(each) else ', most of all these'}: {listed(each)}."
    return f"{_overall(found)} {finding}{_disagreement(found)}"


def _distance(found: Compared, at: int) -> float:
    entry = found.entries[at]
    return abs((entry.estimate or 0) - found.family.statistic.no_effect) / (entry.se or np.inf)


def _overall(found: Compared) -> str:
    statistic, p_value = found.family.statistic, found.overall_p_value
    groups = f"the {len(found.family.arms.names):,} groups{found.where}"
    subject = f"The change in {found.subject} with {statistic.across}" if statistic.across else f"The {found.subject}"
    if p_value is None:
        return f"{subject} is compared between {groups}."
    verdict = "differs" if found.rejects(p_value) else "does not clearly differ"
    return f"{subject} {verdict} between {groups} (overall {found.p_phrase(p_value)})."


def _simple_effects(found: Compared) -> str:
    """The two differences behind a difference of differences, with a space before them."""
    family, centres = found.family, cell_centres(found.family)
    if family.statistic.across is None:
        return ""
    (arm, against), step, places = family.pairs[0], len(family.arms.names), entry_decimals(found.entries[0])
    first, second = (
        f"{written(centres[arm + at * step] - centres[against + at * step], places)} at {name}"
        for at, name in enumerate(family.arms.conditions)
    )
    return f" {family.pair_label(family.pairs[0])} is {first} and {second}."


def _disagreement(found: Compared) -> str:
    """With a space before it."""
    if split := [label for label, entry in zip(found.labels, found.entries) if found.disagrees(entry)]:
        start = (
            f" {f'For {listed(split, 3)} the' if len(found.entries) > 1 else 'The'} interval and the p-value disagree"
        )
        if found.test and not found.rejects(found.test.least_p_value):
            return f"{start}, since shuffling so few values cannot give a small p-value."
        return f"{start}. They come by different routes, so take the evidence as borderline."
    overall = found.rejects(found.overall_p_value)
    any_one = any(found.rejects(entry.p_value) for entry in found.entries)
    if overall is None or overall == any_one:
        return ""
    if overall and found.family.statistic.against is not None:
        return (
            " The overall test also sees how the other groups differ from one another. Choose every pair to see that."
        )
    if overall:
        return " The overall test can add up differences that are each too small to show alone."
    return " The overall test spreads its power over all the groups, so it can miss one that stands out."


def results(found: Compared) -> str:
    arms, family = found.family.arms, found.family
    places = decimals(arms.values[0], float(np.std(arms.values) / np.sqrt(len(arms.values) / arms.count)))
    groups = [
        f"{written(centre, places)} for {arms.cell_name(cell)} (n = {size:,})"
        for cell, (centre, size) in enumerate(zip(cell_centres(family), np.diff(arms.edges)))
    ]
    effects = [f"{found.value(entry)} for {label}" for label, entry in zip(found.labels, found.entries)]
    sentences = [f"The {found.subject}{found.where} was {listed(groups, _MOST_IN_RESULTS)}."]
    if found.overall_p_value is not None and len(effects) > 1:
        sentences.append(f"The test of any difference gave {found.p_phrase(found.overall_p_value)}.")
    effect = "Cohen's d" if family.statistic.effect == "standardised" else f"The {effect_title(family).lower()}"
    sentences.append(f"{effect} was {listed(effects[:_MOST_IN_RESULTS], _MOST_IN_RESULTS)}.")
    if len(effects) > _MOST_IN_RESULTS:
        sentences.append(f"The table gives the other {len(effects) - _MOST_IN_RESULTS:,}.")
    return " ".join(sentences) + _disagreement(found)


def methods(found: Compared, level_of_each: float | None = None, by_shuffles: bool = False) -> str:
    """How the units were taken, how the p-values came about, and what holds the intervals together."""
    family, test, sentences = found.family, found.test, []
    if family.arms.nested:
        sentences.append(f"Each {family.unit} counted once, by the {family.statistic.of} of its rows.")
    if family.arms.matched:
        sentences.append(f"Values were matched by {family.unit}.")
    if test is not None:
        how = arrangements(len(test.replicates), test.listed)
        what = "studentized differences" if test.null.test else "differences"
        sentences.append(
            f"P-values come from a permutation test of the {what} over {how}, made by "
            f"{test.null.arrangements.description}."
        )
        if len(family.pairs) > 1:
            overall = test.null.overall_test or "the same maximum"
            sentences.append(
                f"They are adjusted for the {len(family.pairs):,} comparisons by the maximum in each arrangement, and "
                f"the overall test sets {overall} against the same arrangements."
            )
        if test.null.at_least_sidak:
            sentences.append("No p-value is smaller than Šidák's adjustment of the paired t test.")
    if level_of_each is not None and len(family.pairs) > 1:
        source = "the same adjustment" if by_shuffles else "Šidák's rule"
        level = number(100 * level_of_each, 100 * (1 - level_of_each))
        sentences.append(f"So that the intervals hold together, each alone has the level {level}%, from {source}.")
    return " ".join(sentences)


def comparisons_grid(families: Sequence[Compared]) -> Grid:
    first, rows = families[0], list[list[Cell]]()
    level, marked = percent(first.level), any(each.disagrees(entry) for each in families for entry in each.entries)
    for found in families:
        for label, entry in zip(found.labels, found.entries):
            ends = (entry.low, entry.high, entry.se) if first.interval else ()
            estimate, *others = (figure_to(value, entry_decimals(entry)) for value in (entry.estimate, *ends))
            rows.append(
                [
                    entry.name if len(families) > 1 else label,
                    estimate,
                    *others[:2],
                    found.p_figure(entry.p_value),
                    *others[2:],
                ]
            )
            if marked:
                rows[-1].append("Interval and p-value disagree" if found.disagrees(entry) else "")
    effect = effect_title(first.family) if len(families) == 1 else "Effect"
    p_header = "Adjusted p" if len(first.entries) > 1 else "p-value"
    headers = (
        [effect, f"{level} low", f"{level} high", p_header, "Standard error"] if first.interval else [effect, p_header]
    )
    return Grid(
        "Results", ["Comparison", *headers, *(["Note"] if marked else [])], rows, follows_focus=bool(first.interval)
    )


def groups_grid(family: Family) -> Grid:
    arms, rows = family.arms, list[list[Cell]]()
    sizes = np.bincount(arms.cells[arms.slot_of_row], minlength=arms.count)
    for cell in range(arms.count):
        values = arms.values[arms.slots_of(cell)]
        mean, sd = float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else np.nan
        places = decimals(mean, sd / np.sqrt(len(values)))
        figures = (figure_to(value, places) for value in (mean, sd, float(np.median(values))))
        rows.append(
            [arms.cell_name(cell), whole(len(values)), *figures, *([whole(sizes[cell])] if arms.nested else [])]
        )
    return Grid("Groups", ["Group", "n", "Mean", "SD", "Median", *(["Rows"] if arms.nested else [])], rows)


def families_of(result: BootstrapResult, estimands: Sequence[Estimand], interval: str) -> Iterator[Compared]:
    for each in result.families:
        entries, first = result.entries[each.positions.start : each.positions.stop], estimands[each.positions.start]
        yield Compared(each.family, entries, each.test, interval, result.method.level, first.where)
