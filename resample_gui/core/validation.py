"""Turns pydantic's account of a bad analysis into a message for people."""

import re
from typing import Any

from pydantic import ValidationError

from resample_gui.core.declaration import Declaration, Swept
from resample_gui.core.problems import InputError
from resample_gui.core.shapes import Shape, shapes
from resample_gui.core.sweep_text import comma_advice
from resample_gui.core.table import suggestion

_DEMANDS = {
    "greater_than": "be more than {gt:,g}",
    "greater_than_equal": "be at least {ge:,}",
    "less_than": "be less than {lt:,}",
    "less_than_equal": "be at most {le:,}",
    "int_parsing": "be a whole number",
    "int_type": "be a whole number",
    "int_from_float": "be a whole number",
    "float_parsing": "be a number",
    "float_type": "be a number",
    "finite_number": "be a number",
    "string_type": "be text",
    "literal_error": "be {expected}",
}


def explained(error: ValidationError, root: type[Declaration]) -> InputError:
    # A misspelt name also makes the right one missing, and the misspelling is the better clue.
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    owner, shape, path = _follow(root, fault["loc"])
    kind, given, context = fault["type"], fault["input"], fault.get("ctx", {})
    field = shape.name if shape else None
    called = f'"{field}"' if shape is None or (shape.info.title or "").lower() != shape.name else shape.title
    if field == "predictors" and kind == "too_short":
        message = "There is no predictor. Choose at least one column to predict from."
    elif kind == "extra_forbidden":
        name = str(fault["loc"][-1])
        message = f'There is no setting "{name}" here. {suggestion(name, shapes(owner), "settings")}'
    elif kind == "union_tag_invalid" and shape:
        message = f'"{field}" has no kind "{context["tag"]}". {suggestion(str(context["tag"]), shape.kinds, "kinds")}'
    elif kind == "union_tag_not_found" and shape:
        message = f'"{field}" needs a "kind", such as {{"kind": "{next(iter(shape.kinds))}"}}.'
    elif kind in ("missing", "too_short") or given is None or given == "":
        needs = "two values" if shape and shape.count == 2 else "a value"
        message = f"{called} needs {needs}. {shape.info.description if shape else ''}"
    elif kind == "too_long":
        message = f"{called} takes at most {context['max_length']:,} values."
    elif shape and shape.marker(Swept) and isinstance(given, str) and re.fullmatch(r"[\d,eE+-]*\d,[\d,eE+-]+", given):
        message = f"{called} {_shown(given)} could be read in two ways. {comma_advice(given, shape.scalar is int)}"
    elif kind in _DEMANDS:
        message = f"{called} must {_DEMANDS[kind].format(**context)}, not {_shown(given)}."
    else:
        message = f"{called} cannot be {_shown(given)}: {fault['msg'][0].lower()}{fault['msg'][1:]}."
    return InputError(message.strip(), field, path=path)


def _shown(value: Any) -> str:
    text = str(value)
    return text if len(text) <= 40 else f"{text[:40]}…"


def _follow(
    root: type[Declaration], location: tuple[int | str, ...]
) -> tuple[type[Declaration], Shape | None, tuple[int | str, ...]]:
    """The declaration and field at a location, and the location without the kinds that pydantic adds to it."""
    owner, shape, path = root, None, list[int | str]()
    for step in location:
        if shape and step in shape.kinds and owner is not shape.kinds[str(step)]:
            owner = shape.kinds[str(step)]
        elif isinstance(step, int):
            path.append(step)
        elif step in shapes(owner):
            shape = shapes(owner)[step]
            path.append(step)
            owner = shape.kinds.get("", owner)
    return owner, shape, tuple(path)
