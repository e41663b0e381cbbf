"""Follows the manual's page in the real window, and looks there for every number that it tells the reader to expect."""

import re

from resample_gui.files.assets import MANUAL

PAGE = (MANUAL / "lab-and-exercises.md").read_text(encoding="utf-8")
ROWS = [line.split(" | ") for line in PAGE.splitlines() if line.startswith("| ") and not line.startswith("| Step")]
EXPECTED = {step.removeprefix("| "): re.findall(r"−?\d+\.\d+(?:e−\d+)?", expect) for step, _, expect in ROWS}


def coefficients(app, response, predictor):
    return app.ask("relate", response, predictor).pick("Statistic", "Regression coefficients")


def exercise_5(app):
    app.example("Default").predict("default", "balance", "income").type("Degree", "1")
    app.method("Validation set").pick("Metric", "Error rate")


STEPS = {
    "k-fold": lambda app: app.example("Auto"),
    "Validation set": lambda app: app.method("Validation set"),
    "Leave-one-out": lambda app: app.method("Leave-one-out"),
    "A line's coefficients": lambda app: coefficients(app, "mpg", "horsepower"),
    "A parabola's": lambda app: app.type("Degree", "2"),
    "A portfolio": lambda app: app.example("Portfolio"),
    "Exercise 5, a to c": exercise_5,
    "Exercise 5, d": lambda app: app.tick("student"),
    "Exercise 6": lambda app: app.show(1),
    "Exercise 7": lambda app: (
        app.example("Weekly").predict("Direction", "Lag1", "Lag2").type("Degree", "1").method("Leave-one-out")
    ),
    "Exercise 8": lambda app: app.example("Parabola").predict("y", "x").method("Leave-one-out").type("Degree", "1-4"),
    "Exercise 8, f": lambda app: coefficients(app, "y", "x").type("Degree", "4"),
    "Exercise 9, a to d": lambda app: app.example("Boston").ask("estimate", "medv"),
    "Exercise 9, e and f": lambda app: app.pick("Statistic", "Median"),
    "Exercise 9, g and h": lambda app: app.pick("Statistic", "Quantile").type("Share below", "0.1"),
}


def test_each_step_shows_the_numbers_that_the_page_expects(app):
    assert list(STEPS) == list(EXPECTED)
    missing = {}
    for name, step in STEPS.items():
        step(app)
        if not app.session.run.current:
            app.menu("Analysis", "Run")
        grids = [each for each in app.settle().session.run.record.report.grids if each.name in ("Results", "Textbook")]
        shown = [str(cell) for grid in grids for row in grid.rows for cell in row]
        if not EXPECTED[name] or not set(EXPECTED[name]) <= set(shown):
            missing[name] = shown
    assert not missing, "\n".join(f"{name}: {shown}" for name, shown in missing.items())
