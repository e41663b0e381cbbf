"""Reports on the examples, and the marks of their charts."""

import pandas as pd
from analyses import EXAMPLES

import resample_gui
from resample_gui.report import build_report

AUTO, PENGUINS = (pd.read_csv(EXAMPLES / f"{name}.csv") for name in ("Auto", "penguins"))


def reported(table, kind="cross_validation", focus=None, along=None, **fields):
    if kind in ("bootstrap", "permutation_test"):
        fields.setdefault("resamples", 499)
    return build_report(resample_gui.run({"method": {"kind": kind, **fields}}, table), focus, along=along)


def chart(report, name):
    return next(each for each in report.charts if each.name == name)


def marks(drawing, kind, label=""):
    """Those of a chart or a panel that are of this kind, and whose label starts so."""
    return [mark for mark in drawing.marks if isinstance(mark, kind) and mark.label.startswith(label)]


def ticks(axis):
    return [text for _, text in axis.ticks]


def regression(response, *predictors):
    return {"kind": "coefficients", "response": response, "predictors": predictors}
