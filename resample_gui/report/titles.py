"""The title of an analysis that the user has not named. It follows the settings, even while they are not valid."""

from collections.abc import Mapping
from typing import Any

from resample_gui.core.methods.bootstrap import Bootstrap
from resample_gui.core.spec.fields import fields_of


def default_title(method: Mapping[str, Any]) -> str:
    kind, statistics = method.get("kind"), method.get("statistic")
    if kind == "simulation":
        return "Simulation"
    if not statistics:
        verb = {"learning_curve": "Learning curve for", "nested_cross_validation": "Tuning a model of"}.get(kind or "")
        return f"{verb or 'Predicting'} {method.get('response') or '…'}"
    first, *others = statistics if isinstance(statistics, list) else [statistics]
    if method.get("for_each") and not others and first["kind"] in ("mean", "proportion"):
        return f"{first.get('column') or '…'} by {method['for_each']}"
    subject = f"{_subject(first)} and {len(others)} more" if others else _subject(first)
    if kind == "permutation_test":
        return f"Test of {subject}"
    return subject[0].upper() + subject[1:] if _starts_plainly(first) else subject


def _starts_plainly(statistic: Mapping[str, Any]) -> bool:
    """Whether its subject starts with a word of ours. A column's name keeps its own case."""
    return "by" not in statistic and statistic["kind"] not in ("formula", "curve")


def _subject(statistic: Mapping[str, Any]) -> str:
    kind, column = statistic["kind"], statistic.get("column") or "…"
    if kind == "curve":
        return f"{statistic.get('response') or '…'} against {statistic.get('predictor') or '…'}"
    if kind == "mediation":
        return f"mediation of {statistic.get('response') or '…'}"
    if kind == "cronbach_alpha":
        return "Cronbach's alpha"
    if kind == "auc":
        return f"AUC of {column}"
    if "by" in statistic:
        return f"{column} by {statistic['by']}"
    if kind == "formula":
        return " ".join((statistic.get("name") or statistic.get("expression") or "Formula").split())
    if "response" in statistic:
        return f"{'regression of' if kind == 'coefficients' else 'predicting'} {statistic['response'] or '…'}"
    label = fields_of(Bootstrap)["statistic"].kinds[kind].label.lower() or kind
    return f"{label} of {' and '.join(map(str, statistic.get('columns') or [column]))}"
