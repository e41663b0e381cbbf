"""Predictions for new rows, as a sentence and as a table beside their inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from resample_gui.core.data.table import Column, Table
from resample_gui.core.methods.new_rows import NewRows, Predictor
from resample_gui.core.problems import counted, listed
from resample_gui.core.rounding import decimals, number
from resample_gui.report.model_names import model_phrase
from resample_gui.report.wording import capital, with_interval

_BLOCK = 2_000


def about_model(predictor: Predictor) -> str:
    return f"{capital(model_phrase(predictor.candidate))}, fitted to {counted(predictor.result.rows_used, 'row')}"


def sentence(new: NewRows) -> str:
    predictor, response = new.predictor, new.predictor.model.coding.response.name
    model = f"{about_model(predictor)},"
    if new.rows_used == 1 and np.isfinite(new.estimates[0]):
        return f"{about_model(predictor)}. {one_row(new)}"
    made, flagged = int(np.isfinite(new.estimates).sum()), sum(map(bool, new.remarks))
    sentences = [f"{model} predicts {response} for {made:,} of {counted(new.rows_used, 'new row')}."]
    if predictor.intervals:
        sentences.append(f"Each has a 95% prediction interval, by {predictor.intervals.method}.")
    if flagged:
        sentences.append(f"{counted(flagged, 'row')} {'is' if flagged == 1 else 'are'} flagged.")
    return " ".join(sentences)


def one_row(new: NewRows) -> str:
    response = new.predictor.model.coding.response.name
    if not new.classes:
        value = with_interval(new.estimates[0], *new.ends[:, 0], interval="95% prediction interval")
        return f"The predicted {response} is {value}."
    shown = [new.predictor.positive] if len(new.classes) == 2 else np.argsort(-new.predictions[:, 0])[:4].tolist()
    chances = listed(f"{number(new.predictions[at, 0])} that {response} is {new.classes[at]}" for at in shown)
    return f'There is a probability of {chances}. The predicted class is "{new.called[0]}".'


def _outputs(new: NewRows) -> list[Column]:
    response, taken = new.predictor.model.coding.response.name, set(new.inputs.by_name)
    if new.classes:
        shown = [new.predictor.positive] if len(new.classes) == 2 else range(len(new.classes))
        columns = [Column(f"P({new.classes[at]})", "number", new.predictions[at]) for at in shown]
        columns.append(_words(f"predicted {response}", new.called))
    else:
        names = (f"predicted {response}", "95% low", "95% high")
        columns = [Column(name, "number", values) for name, values in zip(names, (new.estimates, *new.ends))]
    return [
        replace(each, name=f"{each.name} (new)") if each.name in taken else each
        for each in (*columns, _words("flags", new.remarks))
    ]


def _words(name: str, texts: Sequence[str | None]) -> Column:
    codes = {text: code for code, text in enumerate(dict.fromkeys(filter(None, texts)))}
    return Column(name, "category", np.array([codes.get(text or "", -1) for text in texts], np.int32), list(codes))


def as_table(new: NewRows) -> Table:
    """For the screen, where the predictions come first and are rounded."""
    outputs = _outputs(new)
    reach = np.nanmedian(new.ends[1] - new.ends[0]) / 4 if np.isfinite(new.ends).any() else None
    places = 3 if new.classes else max(decimals(np.nanmax(np.abs(new.estimates), initial=0), reach), 0)
    rounded = [replace(each, values=each.values.round(places)) if each.kind == "number" else each for each in outputs]
    return Table((*rounded[:-1], *(rounded[-1:] if new.flags else []), *new.inputs.columns), kept=new.inputs.kept)


def records(new: NewRows) -> Iterator[Sequence[Any]]:
    """The inputs, and then the predictions with every digit."""
    columns = [*new.inputs.columns, *_outputs(new)]
    yield [column.name for column in columns]
    for first in range(0, new.rows_used, _BLOCK):
        blocks = ((column, column.values[first : first + _BLOCK].tolist()) for column in columns)
        yield from zip(
            *(
                [int(each) if each.is_integer() and abs(each) < 1e15 else each for each in values]
                if column.kind == "number"
                else map(column.spell, values)
                for column, values in blocks
            )
        )
