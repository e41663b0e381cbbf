"""An analysis as command-line flags, and back. The flags are derived from the declarations."""

import json
import shlex
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pprint import pformat
from typing import Any, get_origin

from resample_gui.core.analysis import Analysis
from resample_gui.core.problems import InputError
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.fields import FieldSpec, fields_of
from resample_gui.core.spec.markers import Inner, Situation, Swept
from resample_gui.core.spec.reading import Reading
from resample_gui.core.spec.suitability import suitable, usual
from resample_gui.core.spec.sweeps import parse_sweep, spell_sweep
from resample_gui.files.shell import windows_line

METHODS = fields_of(Analysis)["method"].kinds
_SHORT = {"cross_validation": "cv", "nested_cross_validation": "nested", "permutation_test": "permutation"}
_OF_THE_COMMAND = frozenset(
    {"command", "kind", "analysis", "data", "seed", "help", "json", "scheduler"}
    | {"plot", "plot_name", "table", "table_name", "report", "project", "prepare"}
)


def command_of(kind: str) -> str:
    return _SHORT.get(kind, kind.replace("_", "-"))


def option(flag: str) -> str:
    return f"--{flag.replace('_', '-')}"


def is_mapping(spec: FieldSpec) -> bool:
    return get_origin(spec.scalar) is dict


@dataclass(frozen=True)
class _Scope:
    """Where a declaration stands: the field that holds it, and the flags that something else has a better claim to."""

    holder: FieldSpec | None = None
    taken: frozenset[str] = frozenset()

    def flag(self, name: str) -> str:
        """A field's own name or, if that is taken, the same after its holder's, as in --statistic-level."""
        if self.holder is None:
            return name
        if inner := self.holder.marker(Inner):
            return f"{inner.prefix}_{name}"
        return f"{self.holder.name}_{name}" if name in self.taken else name

    def own(self, declaration: type[Declaration]) -> dict[str, FieldSpec]:
        return {self.flag(name): spec for name, spec in fields_of(declaration).items()}

    def inside(self, declaration: type[Declaration], holder: FieldSpec) -> "_Scope":
        """The claims are those of the command, of all that encloses it, and of kinds in fields declared later."""
        taken = self.taken | _OF_THE_COMMAND | set(fields_of(Reading)) | set(fields_of(declaration))
        specs = list(fields_of(declaration).values())
        later = [
            spec for spec in specs[list(fields_of(declaration)).index(holder.name) + 1 :] if not spec.marker(Inner)
        ]
        return _Scope(
            holder, taken | {name for spec in later for kind in spec.kinds.values() for name in fields_of(kind)}
        )


def flags(declaration: type[Declaration], scope: _Scope | None = None) -> dict[str, FieldSpec]:
    """Every flag of a declaration and of the kinds within it."""
    scope = scope or _Scope()
    found = scope.own(declaration)
    for spec in [spec for spec in found.values() if spec.kinds]:
        inside = scope.inside(declaration, spec)
        for kind in (each for each in spec.kinds.values() if each.label):
            for flag, inner in flags(kind, inside).items():
                # Kinds may share a flag. If any takes several words, it must accept them.
                if flag not in found or (found[flag].count is None and inner.count is not None):
                    found[flag] = inner
    return found


def from_flags(declaration: type[Declaration], given: Mapping[str, Any], situation: Situation) -> dict[str, Any]:
    """The declaration's values from the flags' words. A flag goes to every chosen kind that has it."""
    used: set[str] = set()
    values = _gather(declaration, _Scope(), given, used, situation)
    if unused := [flag for flag in flags(declaration) if flag in given and flag not in used]:
        raise InputError(
            f"{option(unused[0])} belongs to none of the kinds that are chosen. Remove it, or choose one that has it."
        )
    return values


def _gather(
    declaration: type[Declaration], scope: _Scope, given: Mapping[str, Any], used: set[str], situation: Situation
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for flag, spec in scope.own(declaration).items():
        used.add(flag)
        if spec.kinds:
            inside = scope.inside(declaration, spec)
            chosen = given.get(flag) or _implied(spec, inside, given, situation)
            parts = [
                {"kind": word, **_gather(spec.kinds[word], inside, given, used, situation)}
                if word in spec.kinds
                else _written_out(word)
                for word in ([chosen] if isinstance(chosen, str) else chosen)
            ]
            if parts:
                values[spec.name] = parts[0] if spec.count is None else parts
        elif flag in given:
            values[spec.name] = _value(spec, given[flag])
    return values


def _implied(spec: FieldSpec, inside: _Scope, given: Mapping[str, Any], situation: Situation) -> list[str]:
    """The usual kind among those that take the most of the flags given, as k-fold for --folds."""
    takes = {kind: len(flags(spec.kinds[kind], inside).keys() & given.keys()) for kind in suitable(spec, situation)}
    most = max(takes.values())
    if not most and not spec.info.is_required():
        return []
    return [usual([kind for kind, count in takes.items() if count == most])]


def _written_out(word: str) -> Any:
    try:
        return json.loads(word) if word.startswith("{") else {"kind": word}
    except json.JSONDecodeError as error:
        raise InputError(f"{word} is not valid JSON: {error.msg.lower()}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{word[:40]}… has too long a number, or is nested too deeply. Shorten it.") from None


def _value(spec: FieldSpec, words: Any) -> Any:
    if is_mapping(spec):
        return dict(word.rpartition("=")[::2] for word in words)
    if spec.marker(Swept):
        return parse_sweep(" ".join(words), spec.scalar is int)
    return words[0] if spec.count is None and isinstance(words, list) and len(words) == 1 else words


def _words(part: Declaration, scope: _Scope) -> Iterator[str]:
    for flag, spec in scope.own(type(part)).items():
        if (value := getattr(part, spec.name)) == spec.default:
            continue
        items: list[Any] = list(value) if isinstance(value, tuple) else [value]
        if spec.kinds and len(items) == 1:
            yield from (option(flag), items[0].kind, *_words(items[0], scope.inside(type(part), spec)))
            continue
        if value is False:
            yield option(f"no_{flag}")
            continue
        if spec.kinds:
            items = [_as_json(item) if len(_plain(item)) > 1 else item.kind for item in items]
        elif is_mapping(spec):
            items = [f"{name}={kind}" for name, kind in value.items()]
        words = (
            [] if value is True else spell_sweep(items, " ").split() if spec.marker(Swept) else list(map(str, items))
        )
        # A word that starts with a dash would be taken for a flag.
        dashed = any(word.startswith("-") for word in words)
        yield from [f"{option(flag)}={word}" for word in words] if dashed else [option(flag), *words]


def _as_json(part: Declaration) -> str:
    return json.dumps(_plain(part), ensure_ascii=False)


def step_of(word: str) -> Any:
    """A step of `prepare`: JSON, or NAME=FORMULA for a computed column."""
    name, equals, expression = word.partition("=")
    if word.startswith("{"):
        return _written_out(word)
    if not equals:
        raise InputError(f"{word} is not a step. Write NAME=FORMULA for a new column, or give the step as JSON.")
    return {"kind": "compute", "name": name, "expression": expression.strip()}


def _plain(part: Any) -> Any:
    """As dicts and lists, without the values that are defaults."""
    if isinstance(part, Declaration):
        own = fields_of(type(part))
        return {name: _plain(value) for name, value in part if name == "kind" or value != own[name].default}
    return [_plain(each) for each in part] if isinstance(part, tuple) else part


def as_arguments(analysis: Analysis) -> list[str]:
    data = [] if analysis.data is None else [analysis.data]
    return [
        command_of(analysis.method.kind),
        *data,
        *_words(analysis.method, _Scope()),
        *_words(analysis.reading, _Scope()),
        *(["--prepare", *map(_as_json, analysis.prepare)] if analysis.prepare else []),
        "--seed",
        str(analysis.seed),
    ]


def as_command(analysis: Analysis) -> str:
    words = as_arguments(analysis)
    return windows_line("resample-cli", words) if sys.platform == "win32" else shlex.join(["resample-cli", *words])


def as_python(analysis: Analysis) -> str:
    content = {"data": analysis.data, "reading": _plain(analysis.reading) if analysis.reading != Reading() else None}
    content["prepare"] = _plain(analysis.prepare)
    content = {name: value for name, value in content.items() if value} | {
        "seed": analysis.seed,
        "method": _plain(analysis.method),
    }
    return (
        f"import resample_gui\n\nanalysis = {pformat(content, 4, 100, sort_dicts=False, compact=True)}\n"
        "result = resample_gui.run(analysis)\nprint(result.to_dict())\n"
    )
