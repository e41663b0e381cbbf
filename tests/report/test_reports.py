"""What reports say and draw, checked against the data."""

import json
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from analyses import ANALYSES, BIRDS, CARS, SEXES
from report.reporting import AUTO, PENGUINS, chart, reported
from sklearn.metrics import confusion_matrix, roc_auc_score
from statsmodels.api import OLS

import resample_gui
from resample_gui.files.document import html_page, passages
from resample_gui.files.stored_report import restored, stored
from resample_gui.report import build_report
from resample_gui.report.chart import Band, Boxes, Texts
from resample_gui.report.content import Section
from resample_gui.report.histogram import Histogram
from resample_gui.report.model.importance import NOT_MEASURED


def page(report, title=""):
    return html_page(passages([Section(title, report)], title), title, [""] * len(report.charts))


def sheet(report, name):
    header, *rows = next(each for each in report.sheets if each.name == name).records()
    return pd.DataFrame(rows, columns=header)


@pytest.mark.parametrize("name", ANALYSES)
def test_every_report_is_whole_and_has_no_bare_nan(name):
    results = list(resample_gui.stream(ANALYSES[name]))
    early, report = build_report(results[0], full=False), build_report(results[-1])
    assert [each.name for each in early.charts] == [each.name for each in report.charts]
    assert report.drawn == [each for each in report.charts if each is not NOT_MEASURED]
    assert not re.search(r"\b(nan|None|inf)\b", page(report) + early.headline)
    for table in (*report.grids, *report.sheets):
        assert len({len(record) for record in table.records()}) == 1
    assert all(each.caption.endswith(".") for each in report.drawn)
    assert re.search(r"n = \d", report.results) and len({report.results, report.headline, report.methods}) == 3
    assert bool(report.predictors) == (report.along in report.predictors) == any(c.name == "Fit" for c in report.charts)
    content, numbers = stored(report)
    assert page(restored(json.loads(json.dumps(content)), numbers)) == page(report)


@pytest.mark.parametrize("metric", ["mse", "r2"])
def test_a_wild_degree_does_not_flatten_the_curve(metric):
    method = CARS | {"models": [{"kind": "linear", "degree": range(1, 26)}], "metric": metric}
    result = resample_gui.run(
        {"method": {"kind": "cross_validation", **method, "splits": {"kind": "validation_set", "repeats": 10}}}, AUTO
    )
    estimates, curve = np.array([entry.estimate for entry in result.entries]), build_report(result).charts[0]
    low, high = curve.y.limits
    assert np.abs(estimates).max() > 1e3
    assert low < estimates[:2].min() and estimates[:2].max() < high
    assert np.ptp(estimates[:2]) > (high - low) / 8
    assert any(mark.texts for mark in curve.marks if isinstance(mark, Texts))


def test_the_splits_diagram_tests_each_row_once():
    training, validation = chart(reported(AUTO, **CARS), "Splits").marks
    assert (training.colour, validation.colour) == ("training", "validation")
    assert (np.sum(validation.right - validation.left), np.sum(training.right - training.left)) == (392, 9 * 392)


def test_the_folds_that_are_exported_reproduce_the_estimate():
    report = reported(AUTO, **CARS)
    folds = sheet(report, "Fold of each row").iloc[:, 2]
    errors = [
        AUTO.mpg[folds == k]
        - np.polyval(np.polyfit(AUTO.horsepower[folds != k], AUTO.mpg[folds != k], 1), AUTO.horsepower[folds == k])
        for k in range(1, 11)
    ]
    assert report.grids[0].rows[0][1].value == pytest.approx((pd.concat(errors) ** 2).mean())


def test_the_confusion_matrix_counts_the_held_out_predictions():
    report = reported(PENGUINS, focus=0, **BIRDS)
    held_out = sheet(report, "Held-out predictions")
    assert list(held_out.species) == list(PENGUINS.species[held_out.row - 1])
    expected = confusion_matrix(
        held_out.species.astype("category").cat.codes, held_out.iloc[:, 3:6].to_numpy().argmax(axis=1)
    )
    texts = chart(report, "Confusion").marks[-1].texts
    assert [int(text.split()[0]) for text in texts] == list(expected.ravel())


def test_the_roc_curve_has_the_right_area():
    report = reported(PENGUINS, **SEXES)
    held_out, line = sheet(report, "Held-out predictions"), chart(report, "ROC").marks[-1]
    assert -np.trapezoid(line.y, line.x) == pytest.approx(roc_auc_score(held_out.sex == "male", held_out.iloc[:, -1]))


def test_the_band_matches_robust_standard_errors():
    statistic = {"kind": "coefficients", "response": "mpg", "predictors": ["horsepower"]}
    band = next(
        mark
        for mark in chart(reported(AUTO, "bootstrap", statistic=statistic, resamples=1_999), "Fit").marks
        if isinstance(mark, Band)
    )
    fit = OLS(AUTO.mpg, np.vander(AUTO.horsepower, 2)).fit(cov_type="HC0")
    assert band.high - band.low == pytest.approx(2 * 1.96 * fit.get_prediction(np.vander(band.x, 2)).se_mean, rel=0.12)


def test_the_sentence_says_whether_models_can_be_told_apart():
    line, curve = ({"kind": "linear", "degree": 1}, {"kind": "spline", "df": 3})
    assert "can tell it apart" in reported(AUTO, **CARS | {"models": [line, curve]}).headline
    assert "cannot tell it apart" in reported(AUTO, **CARS | {"models": [line | {"degree": 2}, curve]}).headline


def test_users_text_stays_text_in_the_page():
    name, tags = '<script src="x">&', []
    report = reported({name: np.arange(30.0) ** 2}, "bootstrap", statistic={"kind": "mean", "column": name})
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page(report, name))
    assert "table" in tags and "script" not in tags


def test_bars_on_a_lattice_do_not_alternate():
    bars: Boxes = Histogram.of(np.random.default_rng(0).binomial(333, 0.5, 100_000) / 333).bars()
    middle = np.asarray(bars.top)[np.asarray(bars.top) > 1_000]
    assert np.count_nonzero(np.diff(np.sign(np.diff(middle)))) <= 3
    assert np.sum(bars.top) == pytest.approx(100_000, abs=5)


def test_a_very_long_label_is_shown_by_its_ends_and_kept_whole_in_the_result():
    label = "start " + "word " * 20_000 + "end"
    data = {"y": [1.0, 2, 9, 2, 3, 8, 3, 5, 9.5] * 2, "g": ["a", "b", label] * 6}
    method = {"kind": "bootstrap", "statistic": {"kind": "mean", "column": "y"}, "for_each": "g", "resamples": 200}
    result = resample_gui.run({"method": method}, resample_gui.load(data))
    report = build_report(result)
    assert label in result.entries[2].name
    assert "start word" in report.headline and len(repr(report)) < len(label)
