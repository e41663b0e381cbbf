"""Works the real main window as a user would, through its widgets and its threads."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox


class Driver:
    """Message boxes are answered from `answers`, or else dismissed, and their texts are kept in `told`."""

    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.session, self.qtbot = window, window.session, qtbot
        self.told, self.answers, self.file, self.on_dialog = [], [], "", lambda dialog: dialog.reject()
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(self.file), ""))
        self.timer = QTimer(window, interval=5)
        self.timer.timeout.connect(self._answer)
        self.timer.start()

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            self.told.append(dialog.text())
            buttons = {button.text(): button for button in dialog.buttons()}
            wanted = self.answers.pop(0) if self.answers else "Don't save"
            buttons[wanted].click() if wanted in buttons else dialog.reject()
        elif dialog is not None:
            self.on_dialog(dialog)

    def settle(self):
        def idle():
            writing = self.window.exports.busy or self.window.documents.saver.busy
            return not (self.session.busy or writing or QApplication.activeModalWidget())

        self.qtbot.waitUntil(idle, timeout=60_000)
        return self

    def menu(self, *path):
        menu = self.window.menuBar()
        for text in path:
            action = next(each for each in menu.actions() if each.text().replace("&", "").startswith(text))
            if menu := action.menu():
                menu.aboutToShow.emit()
        action.trigger()

    def open(self, path):
        self.file = path
        self.menu("File", "Open…")
        return self.settle()

    def example(self, name):
        self.menu("File", "Examples", name)
        return self.settle()

    def click(self, widget):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def method(self, label):
        selector = self.window.selector
        if button := next((each for each in selector.buttons.values() if each.text() == label), None):
            self.click(button)
        else:
            next(each for each in selector.more.menu().actions() if each.text() == label).trigger()
        return self.settle()

    def choose(self, choice, text):
        assert choice.findText(text) >= 0, [choice.itemText(index) for index in range(choice.count())]
        choice.setCurrentIndex(choice.findText(text))
        choice.activated.emit(choice.currentIndex())
        return self.settle()

    def editor(self, title):
        if all(each.spec.title != title for each in self.window.form.editors.values()):
            self.window.form.more.setChecked(True)
        return next(each for each in self.window.form.editors.values() if each.spec.title == title)

    def pick(self, title, text):
        return self.choose(self.editor(title).lists[0], text)

    def type(self, title, text, settle=True):
        line = self.editor(title).line
        line.selectAll()
        self.qtbot.keyClicks(line, text)
        return self.settle() if settle else self

    def tick(self, name, predictors=None):
        predictors = predictors or self.window.data.predictors
        view = predictors.view
        view.setCurrentIndex(view.model().index([column.name for column in predictors.listed].index(name), 0))
        self.qtbot.keyClick(view, Qt.Key.Key_Space)
        return self.settle()

    def ask(self, question, *columns, predictors=()):
        """Start an analysis from one of the questions."""
        panel = self.window.questions
        self.click(self.window.tabs.add)
        self.click(panel.cards[question])
        if question == "compare":
            self.choose(panel.groups.layout, "labels in one column")
        for choice, name in zip(panel.choices, columns):
            self.choose(choice, name)
        for name in predictors:
            self.tick(name, panel.predictors)
        self.click(panel.start)
        return self.settle()

    def predict(self, response="mpg", *predictors):
        return self.ask("predict", response, predictors=predictors or ["horsepower"])

    def show(self, position):
        """0 is the Data tab."""
        bar = self.window.tabs.tabs
        self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(position).center())
        return self.settle()

    def save(self, path):
        self.file = path
        self.menu("File", "Save project as")
        return self.settle()

    def error_beside(self, title):
        form = self.window.form
        label = next(form.errors[place] for place, each in form.editors.items() if each.spec.title == title)
        return label.text() if label.isVisible() else ""

    def tab(self, name):
        assert name in self.window.results.plot_tabs.names
        self.window.results.plot_tabs.choose(name)
        return self.window.results.view.chart

    @property
    def result(self):
        return self.session.run.record.result

    @property
    def estimates(self):
        return [entry.estimate for entry in self.result.entries]
