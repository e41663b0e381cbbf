"""A result as plain data for people: a finding, tables and charts."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.core.methods.jackknife import JackknifeResult
from resample_gui.core.methods.learning_curve import LearningCurveResult
from resample_gui.core.methods.nested import NestedResult
from resample_gui.core.methods.permutation import FamilyResult, PermutationResult
from resample_gui.core.methods.simulation import SimulationResult
from resample_gui.core.result import Result
from resample_gui.core.running.runner import computing
from resample_gui.report import permutation, simulation
from resample_gui.report.content import Report
from resample_gui.report.estimation import bootstrap, jackknife
from resample_gui.report.long_labels import with_short_labels
from resample_gui.report.prediction import cross_validation, learning_curve, nested

_BUILDERS: dict[type[Result], Callable[[Any, int | None, bool, str | None], Report]] = {
    CrossValidationResult: cross_validation.report,
    NestedResult: nested.report,
    LearningCurveResult: learning_curve.report,
    BootstrapResult: bootstrap.report,
    JackknifeResult: jackknife.report,
    PermutationResult: permutation.report,
    FamilyResult: permutation.family_report,
    SimulationResult: simulation.report,
}


def build_report(result: Result, focus: int | None = None, full: bool = True, along: str | None = None) -> Report:
    """`focus` picks the model or statistic to show in detail. Unless `full`, costly charts are left for later.

    `along` is the predictor that the Fit chart is drawn along. Any other name gives the usual one.
    """
    with computing():
        report = _BUILDERS[type(result)](result, focus, full, along)
    if not result.complete:
        so_far = f"Partial result, {result.done:,} of {result.total:,} done."
        headline, results, methods = (f"{so_far} {text}" for text in (report.headline, report.results, report.methods))
        report = replace(report, headline=headline, results=results, methods=methods)
    return with_short_labels(replace(report, problems=result.problems), result.columns)
