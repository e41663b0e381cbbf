"""How much the model rests on each predictor."""

import numpy as np

from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.report.chart import Axis, Chart, Rule, as_span
from resample_gui.report.content import Cell, Grid
from resample_gui.report.dots import dots, rows_axis
from resample_gui.report.model_names import model_phrase
from resample_gui.report.wording import span_figures, with_interval

_MOST_DRAWN = 20
NOT_MEASURED = Chart(
    "Importance", "Importance takes further fits, so it is measured only when you ask.", Axis(ticks=()), Axis(ticks=())
)


def importance_of(result: CrossValidationResult, position: int) -> tuple[Chart, Grid]:
    entries, metric = result.importances(position), result.study.metric
    shown, loss = entries[:_MOST_DRAWN], f"{'Fall' if metric.higher_is_better else 'Rise'} in {metric.label}"
    spans = [as_span(each.estimate, each.low, each.high) for each in shown]
    tips = [f"{each.name}\n{with_interval(*span)}" for each, span in zip(shown, spans)]
    some = f" (the first {len(shown)} of {len(entries):,})" if len(shown) < len(entries) else ""
    chart = Chart(
        "Importance",
        f"What {model_phrase(result.scores.evaluation.comparison.candidates[position])} rests on{some}",
        Axis(f"{loss} when shuffled"),
        rows_axis([each.name for each in shown]),
        [
            Rule(0, upright=True, colour="faint", label="No effect"),
            *dots(np.arange(len(shown)), spans, upright=False, colour="validation", label="95% interval", tips=tips),
        ],
        caption="Each dot is how much worse the model scores held-out rows once that predictor's values are shuffled "
        "among them. Predictors that carry the same information share the credit.",
    )
    rows: list[list[Cell]] = [[each.name, *span_figures(each.estimate, each.low, each.high)] for each in entries]
    return chart, Grid("Importance", ["Predictor", loss, "95% low", "95% high"], rows, is_detail=len(rows) > 200)
