"""Asks what the user wants to find out, and then only for the columns that this needs."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFormLayout, QLabel, QPushButton, QWidget

from resample_gui.gui.panels.groups_question import GroupsQuestion
from resample_gui.gui.state.questions import QUESTIONS, Question
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Choice, Text, across, button, down, quiet, styled
from resample_gui.gui.widgets.icons import BLUE, icon
from resample_gui.gui.widgets.predictor_list import PredictorList

_PREDICTORS_SHOWN = 8


class _Card(QPushButton):
    def __init__(self, name: str, question: Question) -> None:
        super().__init__()
        symbol, words = QLabel(), [Text(question.title, bold=True), quiet(question.example)]
        symbol.setPixmap(icon(name, BLUE).pixmap(QSize(28, 28)))
        for label in (symbol, *words):
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            label.setWordWrap(False)
        self.setLayout(across(symbol, down(*words, spacing=0), None, margins=(12, 8, 8, 8), spacing=12))
        self.setAccessibleName(question.title)
        self.setAccessibleDescription(question.example)
        self.setCheckable(True)
        styled(self, "card").setFixedHeight(2 * self.fontMetrics().height() + 22)


class QuestionPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.asked: str | None = None
        self._ticked: list[str] = []
        self.cards = {name: _Card(name, question) for name, question in QUESTIONS.items()}
        self.choices, self._labels = [Choice("First column"), Choice("Second column")], [QLabel(), QLabel()]
        self.predictors, self.hint = PredictorList(_PREDICTORS_SHOWN), quiet()
        self.start = styled(button("Show the result", self._start), "primary")
        self._answers, self._form = QWidget(), QFormLayout()
        for label, choice in zip(self._labels, self.choices):
            choice.setPlaceholderText("Choose a column")
            choice.chosen.connect(self._show)
            self._form.addRow(label, choice)
        self._form.addRow("From", self.predictors)
        self.groups = GroupsQuestion(self._form, self)
        self.groups.changed.connect(self._show)
        self._answers.setLayout(down(self._form, self.hint, across(None, self.start), margins=(12, 2, 0, 8)))
        self._layout = down(
            Text("What do you want to find out?", scale=1.25, bold=True), *self.cards.values(), spacing=8
        )
        self.setLayout(self._layout)
        for name, card in self.cards.items():
            card.clicked.connect(partial(self._ask, name))
        self.predictors.changed.connect(self._tick)
        session.data_changed.connect(self._offer)
        session.opened.connect(lambda opening: self._ask(None) if opening.is_new else None)
        self._ask(None)

    def _ask(self, name: str | None, _checked: bool = False) -> None:
        self.asked, self._ticked = name, []
        for each, card in self.cards.items():
            card.setChecked(each == name)
        self._layout.removeWidget(self._answers)
        self._layout.insertWidget(2 + list(QUESTIONS).index(name) if name else 0, self._answers)
        self._answers.setVisible(name is not None)
        for choice in self.choices:
            choice.offer([], None)
        self._offer()
        if name:
            groups = self.groups
            order = [self.cards[name], groups.layout, *self.choices, self.predictors.search, self.predictors.view]
            order += [
                groups.columns.search,
                groups.columns.view,
                groups.value,
                groups.against,
                groups.matching,
                groups.unit,
                self.start,
            ]
            for before, after in pairwise(order):
                self.setTabOrder(before, after)

    def _offer(self) -> None:
        if self.asked is None or (dataset := self._session.dataset) is None:
            return
        question = QUESTIONS[self.asked]
        for asked, label, choice in zip(question.columns, self._labels, self.choices):
            names = [each.name for each in dataset.sample.columns if asked.suits(each)]
            label.setText(asked.label)
            choice.setAccessibleName(asked.label)
            choice.offer([(name, name) for name in names], choice.value if choice.value in names else None)
        self.groups.begin(dataset.sample)
        self._form.setRowVisible(self.predictors, question.has_predictors)
        self._show()

    def _tick(self, names: list[str]) -> None:
        self._ticked = names
        self._show()

    @property
    def _stacks(self) -> bool:
        return self.asked == "compare" and self.groups.is_wide

    def _show(self) -> None:
        dataset = self._session.dataset
        assert self.asked is not None and dataset is not None
        others = [each for each in dataset.table.columns if each.name != self.choices[0].value]
        self._ticked = [
            name for name in self._ticked if name in dataset.table.by_name and name != self.choices[0].value
        ]
        self.predictors.offer(others, self._ticked)
        question = QUESTIONS[self.asked]
        choices = self.choices[: len(question.columns)]
        names, hint = [choice.value for choice in choices], ""
        self.groups.show(self.asked == "compare", self.choices[0].value, self.choices[1].value)
        for choice in self.choices:
            self._form.setRowVisible(choice, choice in choices and not self._stacks)
        if self._stacks:
            self.hint.say(self.groups.hint(len(self._session.workspace.tabs)))
            self.start.setEnabled(len(self.groups.ticked) > 1)
            return
        if not all(choice.count() for choice in choices):
            hint = "No column suits this question. Click a column's heading to read it as another kind."
        elif None not in names and len(set(names)) < len(names):
            hint = "Choose two different columns."
        self.hint.say(hint)
        self.start.setEnabled(None not in names and not hint and (bool(self._ticked) or not question.has_predictors))

    def _start(self) -> None:
        dataset = self._session.dataset
        assert self.asked is not None and dataset is not None
        question = QUESTIONS[self.asked]
        chosen = {asked.name: choice.value for asked, choice in zip(question.columns, self.choices)}
        if self._stacks:
            self.groups.start_wide(self._session)
        else:
            self._session.add(
                question.draft(dataset.sample, chosen | self.groups.chosen | {"predictors": self._ticked})
            )
        self._ask(None)
