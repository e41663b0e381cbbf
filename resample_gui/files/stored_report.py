"""A report as JSON and one array of numbers, so that a project opens without running anything."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from resample_gui.core import problems
from resample_gui.core.arrays import Floats
from resample_gui.core.problems import InputError
from resample_gui.report import chart, content
from resample_gui.report.content import Report

_CLASSES: dict[str, Any] = {
    name: each
    for module in (problems, chart, content)
    for name, each in vars(module).items()
    if dataclasses.is_dataclass(each)
}


def stored(report: Report) -> tuple[Any, Floats]:
    """Of the tables that are made only on export, only the names are kept."""
    arrays: list[Floats] = []
    filled = 0

    def plain(value: Any) -> Any:
        nonlocal filled
        if isinstance(value, np.ndarray):
            arrays.append(value.astype(float).ravel())
            filled += value.size
            return {"is": "array", "start": filled - value.size, "shape": list(value.shape)}
        if isinstance(value, content.Sheet):
            return {"is": "Sheet", "name": value.name}
        if dataclasses.is_dataclass(value):
            # A kind of problem that only the reader knows is kept as a plain one.
            kind = next(each for each in type(value).__mro__ if each.__name__ in _CLASSES)
            return {"is": kind.__name__} | {
                each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(kind)
            }
        if isinstance(value, Mapping):
            return {"is": "mapping", "items": {name: plain(each) for name, each in value.items()}}
        if isinstance(value, list | tuple | range):
            return [plain(each) for each in value]
        return value.item() if isinstance(value, np.generic) else value

    return plain(report), np.concatenate([[], *arrays])


def restored(stored: Any, numbers: Floats) -> Report:
    """Raises KeyError, TypeError or ValueError for anything that `stored` could not have given."""

    def built(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(built(each) for each in value)
        if not isinstance(value, dict):
            return value
        match value["is"]:
            case "array":
                return numbers[value["start"] : value["start"] + prod(value["shape"])].reshape(value["shape"])
            case "mapping":
                return {name: as_lists(built(each)) for name, each in dict(value["items"]).items()}
            case "Sheet":
                return content.Sheet(value["name"], _not_stored)
        return _CLASSES[value["is"]](**{name: built(each) for name, each in value.items() if name != "is"})

    report = built(stored)
    if not isinstance(report, Report) or not report.charts or not report.grids:
        raise TypeError("not a report")
    return report


def as_lists(value: Any) -> Any:
    """As JSON would give it back."""
    if isinstance(value, Mapping):
        return {name: as_lists(inner) for name, inner in value.items()}
    return [as_lists(each) for each in value] if isinstance(value, list | tuple) else value


def _not_stored() -> Iterable[Sequence[Any]]:
    raise InputError("This table is not kept in a project. Run the analysis again to export it.")
