"""Turns pydantic's account of a bad analysis into a message for people."""

import re
from typing import Any

from pydantic import ValidationError

from resample_gui.core.data.table import suggestion
from resample_gui.core.problems import InputError
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.fields import FieldSpec, fields_of
from resample_gui.core.spec.markers import Swept, WhenEmpty
from resample_gui.core.spec.sweeps import comma_advice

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
    owner, spec, path = _follow(root, fault["loc"])
    kind, given, context = fault["type"], fault["input"], fault.get("ctx", {})
    field = spec.name if spec else None
    called = f'"{field}"' if spec is None or (spec.info.title or "").lower() != spec.name else spec.title
    if spec and kind in ("too_short", "string_too_short", "missing") and (when_empty := spec.marker(WhenEmpty)):
        message = when_empty.message
    elif kind == "extra_forbidden":
        name = str(fault["loc"][-1])
        message = f'There is no setting "{name}" here. {suggestion(name, fields_of(owner), "settings")}'
    elif kind == "union_tag_invalid" and spec:
        message = f'"{field}" has no kind "{context["tag"]}". {suggestion(str(context["tag"]), spec.kinds, "kinds")}'
    elif kind == "union_tag_not_found" and spec:
        message = f'"{field}" needs a "kind", such as {{"kind": "{next(iter(spec.kinds))}"}}.'
    elif kind in ("missing", "too_short") or given is None or given == "":
        needs = "two values" if spec and spec.count == 2 else "a value"
        message = f"{called} needs {needs}. {spec.info.description if spec else ''}"
    elif kind == "too_long":
        message = f"{called} takes at most {context['max_length']:,} values."
    elif spec and spec.marker(Swept) and isinstance(given, str) and re.fullmatch(r"[\d,eE+-]*\d,[\d,eE+-]+", given):
        message = f"{called} {_shown(given)} could be read in two ways. {comma_advice(given, spec.scalar is int)}"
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
) -> tuple[type[Declaration], FieldSpec | None, tuple[int | str, ...]]:
    """The declaration and field at a location, and the location without the kinds that pydantic adds to it."""
    owner, spec, path = root, None, list[int | str]()
    for step in location:
        if spec and step in spec.kinds and owner is not spec.kinds[str(step)]:
            owner = spec.kinds[str(step)]
        elif isinstance(step, int):
            path.append(step)
        elif step in fields_of(owner):
            spec = fields_of(owner)[step]
            path.append(step)
            owner = spec.kinds.get("", owner)
    return owner, spec, tuple(path)
