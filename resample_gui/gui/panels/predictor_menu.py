"""A predictor's own menu: its curve, its interactions, and a model without it."""

from PySide6.QtWidgets import QMenu

from resample_gui.gui.state import terms
from resample_gui.gui.state.draft import Values
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.terms import TermsHolder
from resample_gui.gui.widgets.basic import literal

_CURVES = {None: "Straight line", "spline": "Spline", "polynomial": "Polynomial"}
_MOST_PARTNERS = 40


def fill_predictor_menu(menu: QMenu, session: Session, name: str) -> None:
    menu.clear()
    holders = [each for each in terms.holders(session.draft) if name in each.predictors]
    for holder in holders:
        number = f"{holder.place[-1] + 1}  " if isinstance(holder.place[-1], int) else ""
        _add_terms(menu if len(holders) == 1 else menu.addMenu(f"{number}{holder.label}"), session, holder, name)
    if not holders:
        menu.addAction("Only a regression takes curves and interactions").setEnabled(False)
    models = session.draft.method.get("models") or []
    lists = ((model, model.get("predictors") or session.draft.roles["predictors"]) for model in models)
    if first := next(((model, own) for model, own in lists if name in own), None):
        model, own = first
        smaller = terms.without_predictor(model, own, name) if len(own) > 1 else {"kind": "baseline"}
        menu.addSeparator()
        action = menu.addAction(literal(f"Compare with and without {name}"))
        action.triggered.connect(lambda: session.set_field(("method", "models"), [*models, smaller]))


def _add_terms(menu: QMenu, session: Session, holder: TermsHolder, name: str) -> None:
    def offer(within: QMenu, text: str, ticked: bool, model: Values) -> None:
        action = within.addAction(literal(text))
        action.setCheckable(True)
        action.setChecked(ticked)
        action.triggered.connect(lambda: session.set_field(holder.place, model))

    if session.presets.table.column(name).kind != "category":
        for kind, label in _CURVES.items():
            offer(menu, label, terms.curve_of(holder, name) == kind, terms.with_curve(holder, name, kind))
    partners, others = menu.addMenu("Interaction with"), [each for each in holder.predictors if each != name]
    partners.setEnabled(bool(others))
    for other in others[:_MOST_PARTNERS]:
        offer(
            partners, other, terms.interacts(holder, name, other), terms.with_interaction_toggled(holder, name, other)
        )
