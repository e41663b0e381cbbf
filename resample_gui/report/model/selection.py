"""The order in which forward selection adds predictors, and how often the folds agree."""

from collections import Counter

import numpy as np

from resample_gui.core.models.regression.forward import Selected
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.using.fold_fits import fold_fits
from resample_gui.report.chart import Axis, Boxes, Chart
from resample_gui.report.content import Cell, Grid
from resample_gui.report.dots import rows_axis
from resample_gui.report.model_names import model_phrase
from resample_gui.report.wording import whole

_MOST_BARS = 25


def selection_of(evaluation: Evaluation, position: int, order: list[str]) -> tuple[Chart, Grid]:
    fits = fold_fits(evaluation, position).fits
    chosen = Counter(
        name for fit in fits for layer in fit.layers() if isinstance(layer, Selected) for name in layer.order
    )
    names = [*order, *(name for name, _ in chosen.most_common() if name not in order)]
    shown = names[:_MOST_BARS]
    places, counts = np.arange(len(shown)), np.array([chosen[name] for name in shown])
    inside = places < len(order)
    marks = [
        Boxes(0, counts[side], places[side] - 0.38, places[side] + 0.38, colour=colour, label=label)
        for side, colour, label in (
            (inside, "training", "Selected on all rows"),
            (~inside, "faint", "Only in some folds"),
        )
        if side.any()
    ]
    chart = Chart(
        "Model",
        f"The order of {model_phrase(evaluation.comparison.candidates[position])}",
        Axis(f"Folds that selected it, of {len(fits)}", (0, 1.03 * len(fits)), whole_numbers=True),
        rows_axis([f"{at}. {name}" if name in order else name for at, name in enumerate(shown, 1)]),
        marks,
        caption="The predictors are numbered as they joined the fit to all rows. Each bar counts the folds whose own "
        "selection had it. Short bars mean that other rows might well have given other predictors.",
    )
    rows: list[list[Cell]] = [
        [whole(at) if name in order else "", name, whole(chosen[name])] for at, name in enumerate(names, 1)
    ]
    return chart, Grid("Selection", ["Step", "Predictor", f"Folds that agreed, of {len(fits)}"], rows)
