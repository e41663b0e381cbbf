"""Changes to a draft that reach beyond one field."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from resample_gui.core.analysis import Analysis
from resample_gui.core.data.table import Table
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.fields import declarations_in, fields_of
from resample_gui.core.spec.markers import Role
from resample_gui.files.stored_report import as_lists
from resample_gui.gui.state.draft import METHODS, ROLES, Draft, Values, put
from resample_gui.gui.state.presets import Presets


def with_method(draft: Draft, presets: Presets, kind: str, splits: str | None = None) -> Draft:
    """Another method, with the settings that it shares with those used before."""
    spec, earlier = fields_of(Analysis)["method"], _remembered(draft)
    if draft.method.get("splits"):
        earlier[f"splits {draft.method['splits']['kind']}"] = draft.method["splits"]
    carried = dict(earlier)
    if (carried.get("splits") or {}).get("kind") == "bootstrap":
        # Methods that divide the training rows again need those rows to be distinct.
        del carried["splits"]
    if splits is not None:
        fresh = presets.start(fields_of(METHODS[kind])["splits"], splits) if f"splits {splits}" not in earlier else None
        carried["splits"] = fresh or earlier[f"splits {splits}"]
    if carried.get("metric") == presets.starting_metric(earlier.get("splits")):
        # The metric that the form started on follows the splits, since leave-one-out has no AUC.
        carried["metric"] = presets.starting_metric(carried.get("splits"))
    method = presets.start(spec, kind, carried)
    return replace(draft, method=method, earlier=earlier, entered=method)


def _remembered(draft: Draft) -> Values:
    """What a method had to replace on being chosen, such as a statistic that it cannot test, is kept for later."""
    earlier = dict(draft.earlier)
    for name, value in draft.method.items():
        if name not in earlier or name in ROLES or name == "metric" or value != draft.entered.get(name):
            several = isinstance(earlier.get(name), list) and isinstance(value, dict)
            earlier[name] = [value, *earlier[name][1:]] if several else value
    return earlier | {"splits": draft.method["splits"]} if draft.method.get("splits") else earlier


def with_roles(draft: Draft, table: Table, changes: Values, before: Table | None = None) -> Draft:
    """Other roles for the columns, or another table than `before`, with the method mended to suit."""
    roles = draft.roles | changes
    if roles.get("predictors") == [changes.get("response")]:
        roles["predictors"] = [draft.roles.get("response")]
    roles = roles | {
        role: None for role in ("response", "group_by", "order_by") if roles.get(role) not in table.by_name
    }
    roles["predictors"] = [
        name for name in roles.get("predictors", []) if name in table.by_name and name != roles["response"]
    ]
    method = _with_roles(draft.method, roles, [METHODS[draft.method["kind"]]])
    earlier = _with_roles(draft.earlier, roles, METHODS.values())
    old = Presets(before or table, draft.roles, draft.method)
    # What the method made of the response holds only for that column, read as it was.
    same = roles["response"] in old.table.by_name and roles["response"] == draft.roles.get("response")
    same = same and old.table.column(roles["response"]).kind == table.column(roles["response"]).kind
    method = Presets(table, roles, method if same else {}).mended(METHODS[method["kind"]], method, old)
    entered = _with_roles(draft.entered, roles, METHODS.values())
    return replace(draft, method=method, roles=roles, earlier=earlier, entered=entered)


def with_reading(reading: Values, changes: Mapping[str, Any]) -> Values:
    """With the import choices that a problem's button stands for."""
    reading = reading.copy()
    for name, value in as_lists(changes.get("reading", {})).items():
        reading[name] = reading.get(name, {}) | value if isinstance(value, dict) else value
    return reading


def with_fix(draft: Draft, table: Table, changes: Mapping[str, Any]) -> Draft:
    """With the changes that a problem's button stands for."""
    method = dict(changes.get("method", {}))
    if kind := method.pop("kind", None):
        draft = with_method(draft, Presets(table, draft.roles, draft.method), kind)
    if roles := {role: method.pop(role) for role in ROLES if role in method}:
        draft = with_roles(draft, table, roles)
    for name, value in method.items():
        # The field may belong to the statistic, as a model's metric does in a permutation test.
        place = (name,) if name in fields_of(METHODS[draft.method["kind"]]) else ("statistic", name)
        draft = replace(draft, method=put(draft.method, place, as_lists(value)))
    return draft


def _with_roles(values: Values, roles: Values, declarations: Iterable[type[Declaration]]) -> Values:
    """A copy with the roles set, in values that may be those of any of these declarations."""
    values = deepcopy(values)
    for declaration in declarations:
        for inner, own in declarations_in(declaration, values):
            own.update(
                {name: roles[name] for name, spec in fields_of(inner).items() if spec.marker(Role) and name in own}
            )
    return values


def started(table: Table, roles: Values, kind: str, fields: Values) -> Draft:
    """A new analysis with these of its fields set."""
    draft = Draft(roles=roles, earlier=fields)
    return with_method(draft, Presets(table, roles, {"kind": kind, **fields}), kind)
