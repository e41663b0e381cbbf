import subprocess
import sys

import pandas as pd
import pytest
from analyses import ANALYSES, CARS, EXAMPLES

import resample_gui

METHOD = {"kind": "cross_validation", **CARS}


def test_a_path_a_frame_and_arrays_give_the_same_result():
    frame = pd.read_csv(EXAMPLES / "Auto.csv")
    sources = [EXAMPLES / "Auto.csv", frame, {name: frame[name].to_numpy() for name in ("mpg", "horsepower")}]
    results = [resample_gui.run({"method": METHOD}, resample_gui.load(source)).to_dict() for source in sources]
    assert results[0] == results[1] == results[2]


def test_partial_results_grow_to_the_complete_one():
    analysis = {**ANALYSES["proportion"], "method": ANALYSES["proportion"]["method"] | {"resamples": 400_000}}
    results = list(resample_gui.stream(analysis))
    assert [result.complete for result in results] == [False] * (len(results) - 1) + [True]
    assert len(results) > 2
    assert results[-1].to_dict() == resample_gui.run(analysis).to_dict()


def test_the_api_loads_no_qt_and_the_window_no_heavy_library():
    check = (
        "import sys, resample_gui; resample_gui.run(sys.argv[1]); assert 'PySide6' not in sys.modules",
        "import sys, resample_gui.gui.app; assert not {'numba', 'scipy', 'pandas', 'sklearn'} & set(sys.modules)",
    )
    for code in check:
        assert subprocess.run([sys.executable, "-c", code, EXAMPLES / "Auto.json"]).returncode == 0


@pytest.mark.parametrize(
    ("analysis", "said"),
    [
        ([], '"method"'),
        ({}, '"method" needs a value'),
        ({"method": {}}, 'needs a "kind"'),
        ({"method": {"kind": "bootstrapp"}}, 'Did you mean "bootstrap"'),
        ({"method": METHOD | {"splits": {"kind": "k_fold", "fold": 3}}}, 'Did you mean "folds"'),
        ({"method": METHOD | {"splits": {"kind": "k_fold", "folds": 1}}}, "Folds must be at least 2, not 1"),
        ({"method": METHOD | {"models": [{"kind": "linear", "degree": [1, 2.5]}]}}, "whole number, not 2.5"),
        ({"method": METHOD | {"metric": "accuracy"}}, "error_rate"),
        ({"method": METHOD, "reading": {"seperator": ";"}}, 'Did you mean "separator"'),
        ({"method": METHOD, "format": 3, "novelty": 1}, "newer version"),
        ({"method": METHOD}, "needs data"),
    ],
)
def test_a_bad_analysis_is_refused_in_plain_words(analysis, said):
    with pytest.raises(resample_gui.InputError, match=said):
        resample_gui.run(analysis)
