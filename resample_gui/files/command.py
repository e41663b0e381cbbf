"""An analysis as command-line flags, and back. The flags are derived from the declarations."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from pprint import pformat
from typing import Any, get_origin

from resample_gui.core.analysis import Analysis
from resample_gui.core.declaration import Declaration, Swept
from resample_gui.core.problems import InputError
from resample_gui.core.reading import Reading
from resample_gui.core.shapes import Shape, shapes
from resample_gui.core.suitability import Situation, suitable, usual
from resample_gui.core.sweep_text import parse_sweep, spell_sweep

METHODS = shapes(Analysis)["method"].kinds
_SHORT = {"cross_validation": "cv", "nested_cross_validation": "nested", "permutation_test": "permutation"}


def command_of(kind: str) -> str:
    return _SHORT.get(kind, kind.replace("_", "-"))


def option(flag: str) -> str:
    return f"--{flag.replace('_', '-')}"


def is_mapping(shape: Shape) -> bool:
    return get_origin(shape.scalar) is dict


def _flag(name: str, parent: str, taken: frozenset[str]) -> str:
    """A field's own name, unless it belongs to the inner splits or something that encloses it has that name."""
    if parent == "inner_splits":
        return f"inner_{name}"
    return f"{parent}_{name}" if name in taken else name


def _own(declaration: type[Declaration], parent: str, taken: frozenset[str]) -> dict[str, Shape]:
    return {_flag(name, parent, taken): shape for name, shape in shapes(declaration).items()}


def flags(declaration: type[Declaration], parent: str = "", taken: frozenset[str] = frozenset()) -> dict[str, Shape]:
    """Every flag of a declaration and of the kinds within it."""
    found = _own(declaration, parent, taken)
    for shape in list(found.values()):
        for kind in (each for each in shape.kinds.values() if each.label):
            for flag, inner in flags(kind, shape.name, taken | set(shapes(declaration))).items():
                found.setdefault(flag, inner)
    return found


def from_flags(declaration: type[Declaration], given: Mapping[str, Any], situation: Situation) -> dict[str, Any]:
    """The declaration's values from the flags' words. A flag goes to every chosen kind that has it."""
    used: set[str] = set()
    values = _gather(declaration, "", frozenset(), given, used, situation)
    if unused := [flag for flag in flags(declaration) if flag in given and flag not in used]:
        raise InputError(
            f"{option(unused[0])} belongs to none of the kinds that are chosen. Remove it, or choose one that has it."
        )
    return values


def _gather(
    declaration: type[Declaration],
    parent: str,
    taken: frozenset[str],
    given: Mapping[str, Any],
    used: set[str],
    situation: Situation,
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    inner = taken | set(shapes(declaration))
    for flag, shape in _own(declaration, parent, taken).items():
        used.add(flag)
        if shape.kinds:
            chosen = given.get(flag) or _implied(shape, inner, given, situation)
            parts = [
                {"kind": word, **_gather(shape.kinds[word], shape.name, inner, given, used, situation)}
                if word in shape.kinds
                else _written_out(word)
                for word in ([chosen] if isinstance(chosen, str) else chosen)
            ]
            values |= {shape.name: parts if shape.count is not None else parts[0]} if parts else {}
        elif flag in given:
            values[shape.name] = _value(shape, given[flag])
    return values


def _implied(shape: Shape, taken: frozenset[str], given: Mapping[str, Any], situation: Situation) -> list[str]:
    """The usual kind among those that take the most of the flags given, as k-fold for --folds."""
    takes = {
        kind: len(flags(shape.kinds[kind], shape.name, taken).keys() & given.keys())
        for kind in suitable(shape, situation)
    }
    most = max(takes.values())
    return [usual([kind for kind, count in takes.items() if count == most])] if most or not shape.optional else []


def _written_out(word: str) -> Any:
    try:
        return json.loads(word) if word.startswith("{") else {"kind": word}
    except json.JSONDecodeError as error:
        raise InputError(f"{word} is not valid JSON: {error.msg.lower()}.") from None


def _value(shape: Shape, words: Any) -> Any:
    if is_mapping(shape):
        return dict(word.rpartition("=")[::2] for word in words)
    return parse_sweep(" ".join(words), shape.scalar is int) if shape.marker(Swept) else words


def _words(part: Declaration, parent: str = "", taken: frozenset[str] = frozenset()) -> Iterator[str]:
    for flag, shape in _own(type(part), parent, taken).items():
        if (value := getattr(part, shape.name)) == shape.default:
            continue
        items: list[Any] = list(value) if isinstance(value, tuple) else [value]
        if shape.kinds and len(items) == 1:
            yield from (option(flag), items[0].kind, *_words(items[0], shape.name, taken | set(shapes(type(part)))))
            continue
        if value is False:
            yield option(f"no_{flag}")
            continue
        if shape.kinds:
            items = [
                json.dumps(_plain(item), ensure_ascii=False) if len(_plain(item)) > 1 else item.kind for item in items
            ]
        elif is_mapping(shape):
            items = [f"{name}={kind}" for name, kind in value.items()]
        words = (
            [] if value is True else spell_sweep(items, " ").split() if shape.marker(Swept) else list(map(str, items))
        )
        # A word that starts with a dash would be taken for a flag.
        dashed = any(word.startswith("-") for word in words)
        yield from [f"{option(flag)}={word}" for word in words] if dashed else [option(flag), *words]


def _plain(part: Any) -> Any:
    """As dicts and lists, without the values that are defaults."""
    if isinstance(part, Declaration):
        own = shapes(type(part))
        return {name: _plain(value) for name, value in part if name == "kind" or value != own[name].default}
    return [_plain(each) for each in part] if isinstance(part, tuple) else part


def as_arguments(analysis: Analysis) -> list[str]:
    data = [] if analysis.data is None else [analysis.data]
    return [
        command_of(analysis.method.kind),
        *data,
        *_words(analysis.method),
        *_words(analysis.reading),
        "--seed",
        str(analysis.seed),
    ]


def as_command(analysis: Analysis) -> str:
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["resample-cli", *as_arguments(analysis)])


def as_python(analysis: Analysis) -> str:
    content = {"data": analysis.data, "reading": _plain(analysis.reading) if analysis.reading != Reading() else None}
    content = {name: value for name, value in content.items() if value} | {
        "seed": analysis.seed,
        "method": _plain(analysis.method),
    }
    return (
        f"import resample_gui\n\nanalysis = {pformat(content, 4, 100, sort_dicts=False, compact=True)}\n"
        "result = resample_gui.run(analysis)\nprint(result.to_dict())\n"
    )
