"""What a bootstrap found, as a headline and as a paragraph for a paper."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.inference.auto.curves import UNDETERMINED_PARAMETER
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.problems import listed
from resample_gui.core.result import Entry
from resample_gui.core.rounding import number, written
from resample_gui.core.statistics.mediation import Mediation
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.estimation.path_chart import ASSUMPTIONS
from resample_gui.report.estimation.textbook import standard_errors
from resample_gui.report.estimation.two_groups import groups_of
from resample_gui.report.wording import capital, entry_decimals, span_figures, with_interval

MOST_REPORTED = 20


def odds_span(entry: Entry) -> tuple[float | None, float | None, float | None]:
    return entry.more["odds_ratio"], entry.more["odds_ratio_low"], entry.more["odds_ratio_high"]


def opening(estimand: Estimand, subject: str, most: int = 3) -> str:
    """The start of a sentence, which for a coefficient or parameter first names its model."""
    return f"In {estimand.model(most)}, {subject}" if estimand.in_a_model else capital(subject)


def headline(result: BootstrapResult, estimands: Sequence[Estimand], focus: int, interval: str) -> str:
    entry, ends, estimand = result.entries[focus], result.intervals[focus], estimands[focus]
    if about_groups := _about_groups(result, estimands, estimand, interval):
        return about_groups
    subject, places = opening(estimand, estimand.phrase + estimand.where), entry_decimals(entry)
    estimate, low, high, se = (written(value, places) for value in (entry.estimate, entry.low, entry.high, entry.se))
    if entry.estimate is None and isinstance(estimand.inner, CurveParameters):
        return f"{subject} is undetermined: {estimand.inner.failure}."
    if entry.estimate is None:
        return f"{subject} has no value on these data."
    if ends.lacking.startswith(UNDETERMINED_PARAMETER):
        return f"{subject}{ends.lacking.removeprefix('it')}. The best fit puts it at {number(entry.estimate)}."
    start = f"{subject} is {estimate}"
    if ends.lacking:
        return f"{start}. There is no interval: {ends.lacking}."
    if entry.low is None or entry.high is None:
        if entry.se is None:
            return f"{start}, but too many resamples failed to say how sure that is."
        return f"{start}, with standard error {se}."
    if result.choice is None:
        finding = f"{start}, with {interval} {low} to {high}."
    else:
        finding = f"{start}, with {interval} {low} to {high} ({ends.name})."
    if estimand.log_odds and not estimand.is_intercept and None not in odds_span(entry):
        finding += " That is an odds ratio of {} ({} to {}).".format(*span_figures(*odds_span(entry)))
    if isinstance(estimand.statistic, Mediation):
        return f"{finding} {ASSUMPTIONS}"
    return finding + standard_errors(result, estimand, focus)


def _about_groups(result: BootstrapResult, estimands: Sequence[Estimand], shown: Estimand, interval: str) -> str:
    """The highest and the lowest group, where there are several."""
    peers = [
        (entry.estimate, each.group, entry)
        for each, entry in zip(estimands, result.entries)
        if each.statistic is shown.statistic and each.term == shown.term and entry.estimate is not None
    ]
    if shown.group is None or len(peers) < 2:
        return ""
    (least, lowest, bottom), *_, (most, highest, top) = sorted(peers, key=lambda peer: peer[0])
    subject, by = opening(shown, shown.phrase), result.method.for_each
    if least == most:
        return f"{subject} is {written(most, entry_decimals(top))} for every {by}."
    high, low = (with_interval(each.estimate, each.low, each.high, interval=interval) for each in (top, bottom))
    highest, lowest = (_with_ties(group, value, peers) for group, value in ((highest, most), (lowest, least)))
    if len(peers) == 2:
        finding = f"{subject} is higher for {by} = {highest}, at {high}, than for {lowest}, at {low}."
    else:
        finding = (
            f"{subject} is highest for {by} = {highest}, at {high}, and lowest of the {len(peers):,} groups for "
            f"{lowest}, at {low}."
        )
    if top.low is None or bottom.high is None:
        return finding
    if top.low > bottom.high:
        return f"{finding} These two intervals do not overlap."
    return f"{finding} These two intervals overlap, which alone does not show that the groups are alike."


def _with_ties(group: str | None, estimate: float, peers: Sequence[tuple[float, str | None, Entry]]) -> str:
    tied = [str(name) for value, name, _ in peers if value == estimate and name != group]
    return f"{group} (tied with {listed(tied, 3)})" if tied else str(group)


def results(result: BootstrapResult, estimands: Sequence[Estimand], interval: str) -> str:
    def value(at: int) -> str:
        entry = result.entries[at]
        if entry.estimate is None:
            return "undefined"
        if estimands[at].log_odds and not estimands[at].is_intercept and entry.more["odds_ratio"] is not None:
            odds = with_interval(*odds_span(entry), interval=interval)
            return f"{written(entry.estimate, entry_decimals(entry))}, an odds ratio of {odds}"
        if result.intervals[at].lacking.startswith(UNDETERMINED_PARAMETER):
            return "undetermined"
        se = "" if entry.se is None else f"standard error {written(entry.se, entry_decimals(entry))}"
        if entry.low is None or entry.high is None:
            return written(entry.estimate, entry_decimals(entry)) + (f" ({se})" if se else "")
        return with_interval(entry.estimate, entry.low, entry.high, se, interval=interval)

    sentences = [
        *_each_group(result, estimands),
        *reported(estimands, [value(at) for at in range(len(estimands))[:MOST_REPORTED]]),
    ]
    if len(estimands) == 1 and (none := estimands[0].no_effect) is not None:
        low, high = result.entries[0].low, result.entries[0].high
        if low is not None and high is not None:
            sentences.append(f"The interval {'includes' if low <= none <= high else 'excludes'} {none:g}.")
    return " ".join(sentences)


def reported(estimands: Sequence[Estimand], values: Sequence[str]) -> Iterator[str]:
    """A sentence for each regression and for each other statistic. Those without `values` are left to the table."""
    for _, run in groupby(
        zip(estimands, values), lambda pair: id(pair[0].part if pair[0].in_a_model else pair[0].statistic)
    ):
        first = (pairs := list(run))[0][0]
        if first.in_a_model:
            terms = "; ".join(f"{each.phrase} was {value}" for each, value in pairs)
            yield f"In {first.model(MOST_REPORTED)}{first.where} (n = {first.rows:,}), {terms}."
        elif first.group is not None:
            groups = (f"{value}{each.where} (n = {each.rows:,})" for each, value in pairs)
            yield f"{capital(first.phrase)} was {listed(groups, MOST_REPORTED)}."
        else:
            yield from (f"With n = {each.rows:,}, {each.phrase} was {value}." for each, value in pairs)
    if len(values) < len(estimands):
        yield f"The table gives the other {len(estimands) - len(values):,}."


def _each_group(result: BootstrapResult, estimands: Sequence[Estimand]) -> Iterator[str]:
    """The two centres behind a difference or a ratio."""
    if (groups := groups_of(result.sample, estimands)) is None:
        return
    each = [
        f"{text} for {groups.by} = {name} (n = {size:,})"
        for text, name, size in zip(groups.centre_texts(result.entries[0]), groups.names, groups.sizes)
    ]
    yield f"The {groups.of} {groups.what} was {listed(each)}."
