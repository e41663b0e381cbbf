"""A label as long as a page would crowd out a report and stall the window, so what is shown has only its ends."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from resample_gui.core.data.table import Column
from resample_gui.core.problems import Fix
from resample_gui.report.content import Report, Spreadsheet

_LONGEST, _END = 300, 30


def with_short_labels(report: Report, columns: Sequence[Column]) -> Report:
    labels = sorted(
        (level for column in columns for level in column.levels if len(level) > _LONGEST), key=len, reverse=True
    )

    def shortened(value: Any) -> Any:
        if isinstance(value, str):
            for label in labels:
                if len(value) <= _LONGEST:
                    break
                value = value.replace(label, f"{label[:_END]}…{label[-_END:]}")
            return value
        if type(value) in (list, tuple):
            return type(value)(map(shortened, value))
        # A formula and a button's setting must name the level exactly.
        if is_dataclass(value) and not isinstance(value, type | Spreadsheet | Fix):
            return replace(value, **{each.name: shortened(getattr(value, each.name)) for each in fields(value)})
        return value

    return shortened(report) if labels else report
