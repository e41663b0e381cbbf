"""A seeded monkey: whatever it does, the window must not crash, show a stale result or leak a thread."""

import json
import os
import random

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QAbstractButton, QPushButton, QToolButton

import resample_gui
from resample_gui.files.stored_report import stored
from resample_gui.gui.panels.method_selector import CHOICES
from resample_gui.gui.panels.predictor_menu import fill_predictor_menu
from resample_gui.gui.state import running
from resample_gui.gui.widgets import editors
from resample_gui.gui.widgets.column_ticks import ColumnTicks
from resample_gui.gui.widgets.formula_box import FormulaBox

ACTIONS = int(os.environ.get("RESAMPLE_RANDOM_ACTIONS", 1_000))
TYPED = [
    "",
    "0",
    "1",
    "2",
    "3",
    "5",
    "40",
    "1-3",
    "0.5",
    "0,8",
    "-1",
    "x",
    "1e9",
    "mean(x)",
    "sd(y)/mean(",
    "median(x - mean(y))",
]


@pytest.fixture
def files(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=40)
    mixed = {"y": x + rng.normal(size=40), "x": x, "<b>&arm": rng.choice(["a", "<i>b"], 40), "id": np.arange(40) // 4}
    mixed |= {"day": pd.date_range("2020-01-13", periods=40), "flat": 1, "gaps": np.where(x > 0.5, np.nan, x**2)}
    pd.DataFrame(mixed).to_csv(tmp_path / "mixed.csv", index=False)
    pd.DataFrame({"kind": rng.choice(list("pqr"), 30), "x": x[:30], "y": x[10:]}).to_csv(
        tmp_path / "classes.csv", sep=";", decimal=","
    )
    (tmp_path / "tiny.csv").write_text("x,y\n1,2\n2,2\n4,7\n")
    (tmp_path / "words.csv").write_text("word\nyes\nno\nyes\nno\nno\n")
    (tmp_path / "broken.csv").write_bytes(b"\x00\x01" * 99)
    return [
        *sorted(tmp_path.glob("*.csv")),
        *[tmp_path / "mixed.csv"] * 3,
        tmp_path / "saved.json",
        tmp_path / "saved.resample",
    ]


class Monkey:
    def __init__(self, app, rng, files):
        self.app, self.window, self.rng, self.files = app, app.window, rng, files

    def act(self):
        weights = {
            self.load: 2,
            self.method: 10,
            self.edit: 30,
            self.roles: 12,
            self.command: 14,
            self.look: 14,
            self.press: 6,
            self.export: 1,
            self.ask: 3,
            self.arrange: 6,
        }
        if self.app.session.dataset is None:
            self.load()
        elif self.app.session.tab is None:
            self.ask()
        else:
            self.rng.choices(list(weights), list(weights.values()))[0]()

    def ask(self):
        self.window.tabs.add.click()
        panel = self.window.questions
        self.rng.choice(list(panel.cards.values())).click()
        for choice in panel.choices:
            self.pick(choice)
        if columns := panel.predictors.listed:
            panel.predictors.toggle(self.rng.choice(columns).name)
        panel.start.click()

    def arrange(self):
        """The tabs, their notes and their figures."""
        bar, results = self.window.tabs.tabs, self.window.results

        def overlay():
            results.overlays.aboutToShow.emit()
            for action in results.overlays.actions()[:1]:
                action.trigger()

        def edit_figure():
            self.app.menu("Edit", "Edit figure")
            if (editor := self.window.exports.editor) is not None:
                axis = editor.axes[self.rng.choice("xy")]
                self.rng.choice([editor.title, axis.label, axis.low, axis.high]).insert(self.rng.choice(TYPED))
                self.rng.choice([axis.log, axis.order.down, editor.layers.down, editor.legend, editor.reset]).click()

        self.rng.choice(
            [
                lambda: self.app.menu("Analysis", self.rng.choice(["Duplicate", "Move left", "Close", "Close"])),
                lambda: bar.setCurrentIndex(self.rng.randrange(bar.count())),
                lambda: results.notes.insertPlainText("<b>é"),
                overlay,
                edit_figure,
            ]
        )()

    def load(self):
        self.window.documents.open(self.rng.choice(self.files))

    def method(self):
        self.window.selector.choose(self.rng.choice(list(CHOICES)))

    def pick(self, choice):
        if choice.count() and choice.isVisible():
            choice.setCurrentIndex(self.rng.randrange(choice.count()))
            choice.activated.emit(choice.currentIndex())

    def edit(self):
        editor = self.rng.choice(list(self.window.form.editors.values()))
        if isinstance(editor, editors.Picker):
            self.pick(self.rng.choice(editor.lists))
        elif isinstance(editor, editors.Switch):
            editor.box.click()
        elif isinstance(editor, ColumnTicks):
            for column in self.rng.sample(editor.list.listed, min(len(editor.list.listed), 1)):
                editor.list.toggle(column.name)
        elif isinstance(editor, editors.FileChooser):
            self.app.file = self.rng.choice(self.files[:5])
            editor.button.click()
        else:
            editor.line.selectAll()
            insert = editor.line.insertPlainText if isinstance(editor, FormulaBox) else editor.line.insert
            insert(self.rng.choice(TYPED if self.rng.random() < 0.3 else ["2", "3", "4"]))

    def roles(self):
        panel, column = self.window.data, self.rng.choice(self.app.session.dataset.table.columns).name
        page = self.window.data_page
        self.rng.choice(
            [
                lambda: self.pick(self.rng.choice([panel.response, panel.dependence, panel.key])),
                lambda: panel.predictors.toggle(column),
                lambda: page.table.kind_chosen.emit(column, self.rng.choice(["number", "category", "date"])),
                lambda: (
                    page.filter.setText(self.rng.choice(["", "x > 0", "x > 99", "?"])),
                    page.filter.editingFinished.emit(),
                ),
                panel.predictors.all.click,
                self.shape,
                self.prepare,
                lambda: self.window.results.strip.threshold.setValue(self.rng.randrange(100)),
                lambda: self.window.results.strip.measure.isVisible() and self.window.results.strip.measure.click(),
            ]
        )()

    def shape(self):
        draft, menu = self.app.session.draft, self.window.data.menu
        if draft.roles.get("predictors") and self.window.data.predictors.isVisible():
            fill_predictor_menu(menu, self.app.session, self.rng.choice(draft.roles["predictors"]))
            while menu and menu.actions():
                action = self.rng.choice(menu.actions())
                menu = action.menu()
            action.trigger()

    def prepare(self):
        session = self.app.session
        expression = self.rng.choice(["log(x)", "x > 0", "lag(y, 1)", "month(day)", "x / y"])
        step = {"kind": "compute", "name": f"new{self.rng.randrange(3)}", "expression": expression}
        session.set_steps(self.rng.choice([[*session.workspace.prepare, step], session.workspace.prepare[1:]]))

    def command(self):
        self.app.menu(
            *self.rng.choice(
                [
                    ("Analysis", "Stop"),
                    ("Analysis", "Run"),
                    ("Analysis", "Add more"),
                    *[("Edit", "Undo")] * 3,
                    ("Edit", "Redo"),
                ]
            )
        )

    def look(self):
        results = self.window.results
        tabs = self.rng.choice([results.plot_tabs, results.table_tabs])
        tabs.setCurrentIndex(self.rng.randrange(max(tabs.count(), 1)))
        self.pick(results.subject)
        self.pick(results.along)

    def press(self):
        """A fix, the warnings' line, or adding or removing a model."""
        buttons = [
            each for part in (self.window.results, self.window.form) for each in part.findChildren(QAbstractButton)
        ]
        if visible := [each for each in buttons if each.isVisible() and each.text()]:
            button = self.rng.choice(visible)
            if isinstance(button, QPushButton | QToolButton) and (menu := button.menu()):
                menu.aboutToShow.emit()
                for action in self.rng.sample(menu.actions(), min(len(menu.actions()), 1)):
                    action.trigger()
            else:
                button.click()

    def export(self):
        table = self.rng.choice([each.name for each in self.window.exports.tables] or ["None"])
        name, *path = self.rng.choice(
            [
                ("saved.json", "Export analysis"),
                ("saved.resample", "Save project as"),
                ("out.html", "Save report"),
                ("out.txt.csv", "Export table", table),
            ]
        )
        self.app.file = self.files[0].with_name(name)
        self.app.menu("File", *path)


def check_not_stale(app):
    session = app.session
    try:
        app.qtbot.waitUntil(lambda: not (session.busy), timeout=400)
    except app.qtbot.TimeoutError:
        return 0
    if session.run.record is None or not session.run.current:
        assert session.run.record is None or app.window.results.banner.problems
        return 0
    assert app.window.results.headline.text() == session.run.record.report.headline
    if app.result is None or not app.result.complete:
        return 0
    for shown, fresh in zip(app.result.entries, resample_gui.run(session.run.record.analysis).entries, strict=True):
        assert (shown.name, shown.estimate, shown.se, shown.p_value) == pytest.approx(
            (fresh.name, fresh.estimate, fresh.se, fresh.p_value), abs=1e-9
        )
    return 1


def described(session):
    """All that a project holds, in a form that does not depend on the tabs' keys."""
    project = session.workspace.as_project(session.finished_records())
    results = [
        each and (json.dumps(stored(each.report)[0]), stored(each.report)[1].tobytes(), each.numbers)
        for each in project.results
    ]
    return (
        project.data.fingerprint,
        project.recipe,
        [each.model_dump(mode="json") for each in project.analyses],
        project.current,
        results,
    )


def check_saving_and_reopening(app, path):
    if app.settle().session.dataset is None:
        return 0
    *before, results = described(app.session)
    *after, reopened = described(app.save(path).open(path).session)
    assert after == before and not app.session.unsaved
    # One that had been stopped runs on opening.
    assert [new if old else None for old, new in zip(results, reopened, strict=True)] == results
    return 1


@pytest.mark.parametrize("seed", [1, 2])
def test_the_window_survives_random_actions(launch, files, seed, monkeypatch):
    monkeypatch.setattr(running, "PROMPT_SECONDS", 0.1)
    rng, compared, reopened = random.Random(seed + ACTIONS), 0, 0
    for _ in range(4):
        app = launch()
        monkey = Monkey(app, rng, files)
        for step in range(ACTIONS // 4):
            monkey.act()
            app.qtbot.wait(rng.choice([0, 1, 1, 8]))
            if step % 10 == 5:
                compared += check_not_stale(app)
            if step % 80 == 79:
                reopened += check_saving_and_reopening(app, files[-1])
        assert app.window.close()
        app.timer.stop()
    assert compared > ACTIONS / 200 and reopened > ACTIONS / 200
