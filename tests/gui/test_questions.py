"""A file opens on its data, and each question starts an analysis that suits its columns."""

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


def test_comparing_gives_a_difference_of_two_groups_or_each_of_several(birds):
    by_sex, by_species = (PENGUINS.groupby(by).body_mass_g.mean() for by in ("sex", "species"))
    assert birds.ask("compare", "body_mass_g", "sex").estimates == pytest.approx([by_sex.female - by_sex.male])
    assert birds.method("Permutation test").result.entries[0].p_value < 0.001
    assert birds.ask("compare", "body_mass_g", "species").estimates == pytest.approx(list(by_species))
    assert birds.session.tab.title == "body_mass_g by species"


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
