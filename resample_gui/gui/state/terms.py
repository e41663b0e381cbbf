"""What a predictor's menu does to the models of a draft."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from resample_gui.core.models.base import TermsModel
from resample_gui.core.spec.declaration import Declaration, as_list
from resample_gui.core.spec.fields import fields_of
from resample_gui.gui.state.draft import METHODS, Draft, Place, Values


class TermsHolder(NamedTuple):
    """A model that can have terms, with where it stands in the analysis."""

    place: Place
    values: Values
    label: str
    predictors: list[str]


def holders(draft: Draft) -> list[TermsHolder]:
    def within(declaration: type[Declaration], values: Values, place: Place) -> Iterator[TermsHolder]:
        if issubclass(declaration, TermsModel):
            yield TermsHolder(
                place, values, declaration.label, values.get("predictors") or draft.roles.get("predictors") or []
            )
        for name, spec in fields_of(declaration).items():
            inner = values.get(name) if spec.kinds else None
            for position, each in enumerate(as_list(inner or [])):
                own = (*place, name, position) if isinstance(inner, list) else (*place, name)
                yield from within(spec.kinds[each["kind"]], each, own)

    return list(within(METHODS[draft.method["kind"]], draft.method, ("method",))) if draft.method else []


def curve_of(holder: TermsHolder, name: str) -> str | None:
    """The kind of curve that this predictor has."""
    return next((term["kind"] for term in holder.values.get("terms") or () if term.get("column") == name), None)


def interacts(holder: TermsHolder, name: str, other: str) -> bool:
    return any(set(term.get("columns") or ()) == {name, other} for term in holder.values.get("terms") or ())


def with_curve(holder: TermsHolder, name: str, kind: str | None) -> Values:
    terms = [term for term in holder.values.get("terms") or () if term.get("column") != name]
    return _with_terms(holder, [*terms, {"kind": kind, "column": name}] if kind else terms)


def with_interaction_toggled(holder: TermsHolder, name: str, other: str) -> Values:
    terms = [term for term in holder.values.get("terms") or () if set(term.get("columns") or ()) != {name, other}]
    return _with_terms(
        holder, terms if interacts(holder, name, other) else [*terms, {"kind": "interaction", "columns": [name, other]}]
    )


def _with_terms(holder: TermsHolder, terms: list[Values]) -> Values:
    """Once curves are chosen one by one, a sweep of every predictor's degree is no longer what is wanted."""
    first_term = terms and not holder.values.get("terms") and len(as_list(holder.values.get("degree", 1))) > 1
    return holder.values | {"terms": terms} | ({"degree": [1]} if first_term else {})


def without_predictor(model: Values, predictors: Sequence[str], name: str) -> Values:
    terms = [term for term in model.get("terms") or () if name not in (term.get("column"), *term.get("columns", ()))]
    return (
        model
        | {"predictors": [each for each in predictors if each != name]}
        | ({"terms": terms} if "terms" in model else {})
    )


def remarks(draft: Draft) -> dict[str, str]:
    """A few words on each predictor that has a term in some model."""
    words: dict[str, list[str]] = {}
    for term in (term for holder in holders(draft) for term in holder.values.get("terms") or ()):
        for name in term.get("columns") or [term.get("column")]:
            others = [other for other in term.get("columns") or () if other != name]
            words.setdefault(name, []).append(" ".join(f"× {other}" for other in others) or term["kind"])
    return {name: ", ".join(dict.fromkeys(own)) for name, own in words.items()}
