"""A file opens on its data, and each question starts an analysis that suits its columns."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from analyses import EXAMPLES
from PySide6.QtWidgets import QAbstractButton
from scipy import stats

PENGUINS = pd.read_csv(EXAMPLES / "penguins.csv")


@pytest.fixture
def birds(app, tmp_path):
    PENGUINS.assign(heavy=1 * (PENGUINS.body_mass_g > 4200)).to_csv(path := tmp_path / "birds.csv", index=False)
    return app.open(path)


def test_a_file_opens_on_its_data_and_guesses_nothing(birds):
    window = birds.window
    assert window.data_page.isVisible() and not birds.session.workspace.tabs and not birds.session.unsaved
    birds.click(window.questions.cards["predict"])
    assert window.questions.choices[0].value is None and not window.questions.start.isEnabled()


@pytest.mark.parametrize(
    ("response", "model", "metric"),
    [
        ("body_mass_g", "linear", "mse"),
        ("heavy", "logistic", "error_rate"),
        ("sex", "logistic", "error_rate"),
        ("species", "lda", "error_rate"),
    ],
)
def test_predicting_picks_the_model_for_the_response(birds, response, model, metric):
    result = birds.predict(response, "bill_length_mm").result
    assert (result.method.models[0].kind, result.study.metric.name, result.complete) == (model, metric, True)


def test_few_rows_get_fewer_folds_and_many_predictors_a_penalty(app, tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(13, 9)), columns=list("yabcdefgh")).to_csv(
        path := tmp_path / "few.csv", index=False
    )
    assert app.open(path).predict("y", "a").result.study.splits.folds == 4
    assert app.predict("y", *"abcdefgh").result.method.models[0].kind == "ridge"


def test_estimating_gives_a_mean_or_a_proportion(birds):
    assert birds.ask("estimate", "body_mass_g").estimates == pytest.approx([PENGUINS.body_mass_g.mean()])
    assert birds.ask("estimate", "sex").estimates == pytest.approx([(PENGUINS.sex.dropna() == "male").mean()])


def test_comparing_gives_every_difference_with_its_p_value(birds):
    by_sex, by_species = (PENGUINS.groupby(by).body_mass_g.mean() for by in ("sex", "species"))
    assert birds.ask("compare", "body_mass_g", "sex").estimates == pytest.approx([by_sex.male - by_sex.female])
    assert birds.result.entries[0].p_value == birds.method("Permutation test").result.entries[0].p_value < 0.001
    assert birds.ask("compare", "body_mass_g", "species").estimates == pytest.approx(
        [b - a for a, b in combinations(by_species, 2)]
    )
    assert birds.session.tab.title == "body_mass_g by species"
    assert birds.pick("Against", "Gentoo").estimates == pytest.approx(list(by_species[:2] - by_species.Gentoo))


@pytest.mark.parametrize("matched", [False, True])
def test_a_sheet_with_a_column_for_each_group_is_stacked_in_one_step(app, tmp_path, matched):
    sheet = pd.DataFrame(np.random.default_rng(0).normal(size=(7, 4)), columns=["Low", "Vehicle", "High", "group"])
    sheet.assign(mouse=[11, 14, 15, 20, 21, 22, 30]).to_csv(path := tmp_path / "wide.csv", index=False)
    panel = app.open(path).window.questions
    app.click(panel.cards["compare"])
    app.choose(panel.groups.matching, "matched: one subject each" if matched else "not matched").click(panel.start)
    assert app.settle().estimates == pytest.approx(list(sheet.mean().drop("Vehicle") - sheet.Vehicle.mean()))
    assert app.result.families[0].family.arms.matched == matched
    assert [text.split()[0] for _, text in app.tab("Estimation").x.ticks] == list(sheet)
    app.session.undo()
    assert not app.settle().session.workspace.tabs and app.session.dataset.table.rows == 7


def test_a_curve_is_fitted_with_its_doses_kept_and_can_be_typed(app, tmp_path):
    x = np.geomspace(0.1, 100, 8).repeat(2)
    y = 50 * x / (x + 3) + np.random.default_rng(0).normal(size=16)
    pd.DataFrame({"dose": x, "effect": y}).to_csv(path := tmp_path / "doses.csv", index=False)
    assert app.open(path).ask("curve", "effect", "dose").estimates[2] == pytest.approx(3, rel=0.15)
    assert app.result.scheme.kind == "wild" and app.tab("Curve").x.log
    saturating = app.pick("Curve", "Michaelis–Menten").estimates
    assert app.pick("Curve", "A formula of my own").result.names == ["a", "b"]
    assert app.type("Formula", "v*x/(k+x)").estimates == pytest.approx(saturating)


def test_a_relationship_is_a_correlation_or_an_odds_ratio(birds):
    both = PENGUINS[["bill_depth_mm", "body_mass_g"]].dropna()
    assert birds.ask("relate", *both).estimates == pytest.approx([stats.pearsonr(*both.T.to_numpy()).statistic])
    assert birds.ask("relate", "heavy", "bill_depth_mm").result.entries[1].more["odds_ratio"] < 1


def test_the_same_column_twice_is_explained(birds):
    panel = birds.ask("compare", "sex", "sex").window.questions
    assert "different columns" in panel.hint.text() and not birds.session.workspace.tabs


def test_the_start_page_lists_recent_work_and_has_no_dead_button(birds, launch, tmp_path):
    birds.ask("estimate", "body_mass_g").save(tmp_path / "work.resample")
    other = launch()
    birds.timer.stop()
    assert all(each.isEnabled() for each in other.window.findChildren(QAbstractButton) if each.isVisible())
    assert [each.text().split()[0] for each in other.window.welcome.recent] == ["work.resample", "birds.csv"]
    other.click(other.window.welcome.recent[0])
    assert other.settle().window.results.headline.text() == birds.window.results.headline.text()
    birds.timer.start()


def test_tabs_that_were_filled_behind_the_start_page_get_their_room(app, qtbot):
    # Painting the start page lays out the hidden pages too, with no tabs in them yet.
    qtbot.wait(50)
    app.window.grab()
    app.window.documents.open_example("Auto")
    qtbot.waitUntil(lambda: not app.session.busy, timeout=60_000)
    qtbot.wait(50)
    bar = app.window.tabs.tabs
    assert bar.isVisible() and [bar.rect().contains(bar.tabRect(at)) for at in range(bar.count())] == [True, True]
