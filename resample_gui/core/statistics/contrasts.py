"""Several groups compared, each with a control or in every pair, as one family."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Ints
from resample_gui.core.data.arms import Arms, Effect, Sampled
from resample_gui.core.data.rows import Rows, Use
from resample_gui.core.data.table import Column, Table
from resample_gui.core.estimators.base import Combined, Estimator, Stacked, within
from resample_gui.core.estimators.contrast import Contrast, SignedSum, centre_of, cohens_d
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.problems import InputError, Problem, counted, exclusion, note, quoted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.shuffling.family import FamilyNull, family_null
from resample_gui.core.spec.declaration import Level
from resample_gui.core.spec.markers import Labels, NamesColumn, NamesLevel
from resample_gui.core.statistics.comparisons import OfGroups
from resample_gui.core.statistics.summaries import level_of

MOST_GROUPS, MOST_COMPARISONS = 200, 1_000


class Family(Stacked):
    """One estimator for each of `pairs` of arms. Each unit counts once in it, through one of its rows."""

    def __init__(self, statistic: "Contrasts", rows: Rows) -> None:
        self.statistic, self.in_time = statistic, rows.times is not None
        self.unit = "row" if rows.groups is None else f'"{rows.groups.name}"'
        self.x, self.what = statistic.measured(rows.table)
        by, across = statistic.factors(rows.table)
        self.arms = Arms.of(self.x, by, across, rows.groups, statistic.of == "median")
        # The rows of a unit are summed up first, and the units are then averaged.
        self.of = "mean" if self.arms.nested else statistic.of
        self.pairs = compared_pairs(by, statistic.against)
        self.effects = [self.arms.effect(*pair) for pair in self.pairs]
        self._centres: dict[Sampled, Estimator] = {}
        super().__init__([self._member(*each) for each in zip(self.pairs, self.effects)])
        self.problems = list(self._notes())

    def pair_label(self, pair: tuple[int, int]) -> str:
        return f" {'/' if self.statistic.effect == 'ratio' else '−'} ".join(self.arms.names[arm] for arm in pair)

    def label(self, pair: tuple[int, int]) -> str:
        if self.statistic.across is None:
            return self.pair_label(pair)
        first, second = self.arms.conditions
        return f"{self.pair_label(pair)} at {self.statistic.across} = {second} less at {first}"

    def _member(self, pair: tuple[int, int], effect: Effect) -> Estimator:
        checkpoint()
        if not all(len(sample) for _, sample in effect):
            raise InputError(
                f"No {self.unit} has all the values that {self.label(pair)} needs. Filter out a group, or take the "
                "rows as independent.",
                "by",
            )
        samples = np.full(len(self.x), -1, np.int8)
        for number, (_, sample) in enumerate(effect):
            samples[self.arms.first_rows[sample.slots[0]]] = number
        own = self._of_one(effect[0][1]) if len(effect) == 1 else self._of_several(effect, samples[samples >= 0])
        if self.statistic.effect == "ratio":
            own.failure = f"the second group's {self.statistic.of} was 0. Use the difference"
        return within(samples >= 0, own.named(f"{self.statistic.noun} {self.what}, {self.label(pair)}"))

    def _centre(self, sample: Sampled) -> Estimator:
        if sample not in self._centres:
            self._centres[sample] = centre = centre_of(self.of, sample.values(self.arms.values))
            if isinstance(centre, Moment):
                centre.paired_indicators = len(sample.signs) == 2 and self.counts_events
        return self._centres[sample]

    def _of_several(self, effect: Effect, samples: Ints) -> Estimator:
        signs, centres = [sign for sign, _ in effect], [self._centre(sample) for _, sample in effect]
        if len(effect) > 2:
            return SignedSum(samples, centres, signs)
        kind = self.statistic.effect
        return Contrast("cohens_d" if kind == "standardised" else kind, samples == 0, centres)

    def _of_one(self, matched: Sampled) -> Estimator:
        if self.statistic.effect == "difference":
            return self._centre(matched)
        columns = self.arms.values[matched.slots]
        if self.statistic.effect == "standardised":
            return Combined(cohens_d, [Moment(name, x) for name in ("count", "mean", "var") for x in columns])
        ratio = Combined(np.divide, [centre_of(self.of, x) for x in columns])
        ratio.bound = 0 if columns.min() >= 0 else None
        return ratio

    @cached_property
    def counts_events(self) -> bool:
        return self.of != "median" and bool(np.isin(self.arms.values, (0, 1)).all())

    @property
    def testable(self) -> bool:
        return not self.in_time and any(all(len(sample) > 1 for _, sample in effect) for effect in self.effects)

    def null(self, studentize: bool = True) -> FamilyNull:
        of = "proportion" if self.counts_events else self.of
        return family_null(self.arms, self.effects, self.names, of, studentize, self.unit)

    def _notes(self) -> Iterator[Problem]:
        arms = self.arms
        if arms.nested:
            yield note(
                f"Each {self.unit} counts once, by the {self.statistic.of} of its rows, and n is the number of those."
            )
        if not arms.matched and arms.unit_count < len(arms.units):
            yield note(f"Fewer than half of {self.unit} are in several groups, so the groups are taken as unmatched.")
        samples = [sample for effect in self.effects for _, sample in effect]
        lacking = {
            int(unit)
            for sample in samples
            if len(sample.signs) > 1
            for cell in arms.cells[sample.slots[:, 0]]
            for unit in np.setdiff1d(arms.units[arms.slots_of(cell)], arms.units[sample.slots[0]])
        }
        if lacking:
            yield exclusion(
                f"{len(lacking):,} of the {arms.unit_count:,} values of {self.unit} "
                f"{'has' if len(lacking) == 1 else 'have'} a gap. Each comparison left out those that lacked one of "
                "its groups."
            )


def compared_pairs(by: Column, against: str | None) -> list[tuple[int, int]]:
    """Each other level with `against` or, without it, each level with every earlier one."""
    arms = range(len(by.levels))
    if against is not None:
        control = level_of(by, against, "against")[0]
        return [(arm, control) for arm in arms if arm != control]
    if comb(len(arms), 2) > MOST_COMPARISONS:
        raise InputError(
            f"{len(arms)} groups make {comb(len(arms), 2):,} pairs, more than the limit of {MOST_COMPARISONS:,}. "
            "Choose one to compare the others against.",
            "against",
        )
    return [(later, earlier) for earlier, later in combinations(arms, 2)]


class Contrasts(OfGroups):
    """Each group against a control, or every pair, with intervals that hold together and adjusted p-values."""

    label = "Compare groups"
    kind: Literal["contrasts"] = "contrasts"
    against: Annotated[Level | None, NamesLevel("by"), Labels(none="Every pair")] = Field(
        None, title="Against", description="The control, which each other group is compared with."
    )
    effect: Annotated[
        Literal["difference", "ratio", "standardised"],
        Labels(difference="Difference", ratio="Ratio", standardised="Standardised (Cohen's d)"),
    ] = Field("difference", title="Effect", description="How two groups are set against each other.")
    across: Annotated[str | None, NamesColumn(prefers="groups"), Labels(none="None")] = Field(
        None,
        title="Second factor",
        description="A column with two values, such as before and after. The effect is then a difference of "
        "differences.",
    )

    def uses(self) -> list[Use]:
        if len({self.column, self.by, self.across}) < 3:
            raise InputError(
                "The same column is named twice. Choose different ones.", "across" if self.across else "by"
            )
        return [*super().uses(), *([(self.across, "by")] if self.across else [])]

    def strata(self, table: Table) -> list[Ints]:
        return [table.column(name).as_category().values for name in (self.by, self.across) if name]

    @property
    def no_effect(self) -> float:
        return 1.0 if self.effect == "ratio" else 0.0

    @property
    def noun(self) -> str:
        if self.across:
            return f"difference of differences in {self.of}"
        names = {"difference": f"difference in {self.of}", "ratio": f"ratio of {self.of}"}
        return names.get(self.effect, "Cohen's d of")

    def factors(self, table: Table) -> tuple[Column, Column | None]:
        by = table.column(self.by).as_category()
        if not 2 <= len(by.levels) <= MOST_GROUPS:
            raise InputError(
                f'"{self.by}" has {counted(len(by.levels), "value")}, but from 2 to {MOST_GROUPS} groups can be '
                "compared. Choose another column.",
                "by",
            )
        if self.effect == "standardised" and self.of == "median":
            raise InputError(
                "A standardised effect is a difference in means. Compare means, or choose another effect.", "of"
            )
        if self.across is None:
            return by, None
        across = table.column(self.across).as_category()
        if len(across.levels) != 2:
            raise InputError(
                f'A difference of differences needs a second factor with two values, but "{self.across}" has '
                f"{quoted(across.levels)}. Filter the rows to two, or use “Split by”.",
                "across",
            )
        if self.effect != "difference":
            raise InputError(
                "With a second factor the effect is a difference. For a ratio of ratios, compare a column of "
                "logarithms.",
                "effect",
            )
        return by, across

    def estimator(self, table: Table) -> Family:
        return self.estimator_of(Rows(table))

    def estimator_of(self, rows: Rows) -> Family:
        return Family(self, rows)

    def null(self, rows: Rows, studentize: bool) -> FamilyNull:
        if rows.times is not None:
            raise InputError(
                "Shuffling among several groups would ignore the order in time. Test the difference between two "
                "groups, which allows for it.",
                "order_by",
            )
        return self.estimator_of(rows).null(studentize)
