"""The textbook's standard errors beside the bootstrap's, and what a gap between the two suggests."""

import numpy as np

from resample_gui.core.inference.textbook import Textbook
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.result import Entry
from resample_gui.core.rounding import decimals, written
from resample_gui.report.content import Cell, Grid
from resample_gui.report.estimation.estimands import Estimand
from resample_gui.report.wording import entry_decimals, figure_to, p_figure

# Two standard errors differ if they are this far apart. That means something past this many times what chance gives.
_LEAST_GAP, _CHANCE = 1.1, 2.0


def textbook_grid(result: BootstrapResult) -> Grid | None:
    entries = result.entries
    if all(entry.more.get("textbook_se") is None for entry in entries):
        return None
    tested = [each for each in result.sample.textbook if each and not np.isnan(each.freedom)]
    rows: list[list[Cell]] = []
    for entry, textbook in zip(entries, result.sample.textbook):
        se = entry.more.get("textbook_se")
        places = decimals(se, se) + 1 if se else entry_decimals(entry)
        ratio = entry.se / se if entry.se is not None and se else None
        row: list[Cell] = [
            entry.name,
            *(figure_to(value, places) for value in (entry.estimate, entry.se, se)),
            figure_to(ratio, 2),
        ]
        if tested:
            row += [figure_to(entry.more.get("textbook_t"), 2), p_figure(entry.more.get("textbook_p_value"))]
        rows.append([*row, textbook.formula if textbook else ""])
    test = ["z" if all(np.isinf(each.freedom) for each in tested) else "t", "p-value"] if tested else []
    headers = ["Statistic", "Estimate", "Bootstrap SE", "Textbook SE", "Ratio", *test, "By"]
    return Grid("Textbook", headers, rows, follows_focus=True)


def standard_errors(result: BootstrapResult, estimand: Estimand, at: int) -> str:
    """The two standard errors of one value, and what it suggests if they differ. With a space before it."""
    entry, textbook = result.entries[at], result.sample.textbook[at]
    if not entry.se:
        return ""
    if textbook is None or not textbook.se > 0:
        return f" Its bootstrap standard error is {written(entry.se, entry_decimals(entry))}."
    ours, theirs = (
        written(se, max(entry_decimals(entry), decimals(entry.se, entry.se))) for se in (entry.se, textbook.se)
    )
    both = f" Its standard error is {ours} by the bootstrap and {theirs} by the textbook's formula."
    return both + (_what_it_suggests(result, estimand, textbook, entry) if result.complete else "")


def _what_it_suggests(result: BootstrapResult, estimand: Estimand, textbook: Textbook, entry: Entry) -> str:
    """With a space before it, or nothing if the two are alike."""
    assert entry.se is not None
    gap, error = np.log(entry.se / textbook.se), (entry.more["se_error"] or 0) / entry.se
    least = max(np.log(_LEAST_GAP), 3 * error)
    if abs(gap) < least:
        return ""
    side = "small" if gap > 0 else "large"
    if result.scheme.respects_time or result.method.group_by is not None:
        return f" The formula takes the rows as independent, which they are not, so it is too {side}."
    if abs(gap - np.log(textbook.expected) / 2) < least:
        return " The bootstrap's is smaller because it divides by n and not by n − 1, which matters with few rows."
    if not textbook.noise:
        return " The formula takes all the rows as one random sample, which is not how they were resampled."
    if entry.failed or abs(gap) < _CHANCE * np.hypot(textbook.noise / 2, error):
        return " With so few rows, chance alone could make them that different."
    doubt = "a few rows that sway the fit" if estimand.log_odds else "errors of uneven spread"
    return f" That suggests {doubt} or a model of the wrong shape, so the formula's is probably too {side}."
