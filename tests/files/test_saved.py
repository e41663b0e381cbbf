"""What a release saved must open, whole, in every later one. The files in format1/ are never to be rewritten."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from analyses import ANALYSES

import resample_gui
from resample_gui.core.analysis import as_analysis
from resample_gui.files.saved import fingerprint, read_analysis, write_analysis

KEPT = Path(__file__).with_name("format1")


@pytest.mark.parametrize("name", ["choose", "compare", "interval", "test"])
def test_a_format_1_file_gives_the_numbers_that_it_gave(name):
    """The plain test is no longer the default, and cross-validation has gained the interval that it lacked."""
    analysis, numbers = read_analysis(KEPT / f"{name}.json"), json.loads((KEPT / "numbers.json").read_text())[name]
    if name == "test":
        analysis = analysis.model_copy(update={"method": analysis.method.model_copy(update={"studentize": False})})
    result, numbers = resample_gui.run(analysis), np.array(numbers, float)
    found = np.array([[each.estimate, each.se, each.low, each.high, each.p_value] for each in result.entries], float)
    if analysis.method.kind == "cross_validation":
        assert (found[:, 2] < found[:, 0]).all() and (found[:, 0] < found[:, 3]).all()
        found[:, 2:4] = np.nan
    np.testing.assert_allclose(found, numbers, rtol=1e-9)
    assert not any("has changed" in problem.message for problem in result.problems)


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_survives_saving(name, tmp_path):
    analysis = as_analysis(ANALYSES[name])
    write_analysis(analysis, tmp_path / "a.json")
    assert read_analysis(tmp_path / "a.json") == analysis.model_copy(update={"version": resample_gui.__version__})


def test_a_folder_with_its_data_can_move_and_a_change_is_noticed(tmp_path):
    (folder := tmp_path / "here").mkdir()
    (data := folder / "d.csv").write_text("x\n1\n2\n6\n")
    method = {"kind": "jackknife", "statistic": {"kind": "mean", "column": "x"}}
    write_analysis(
        as_analysis({"data": str(data), "fingerprint": fingerprint(data), "method": method}), folder / "a.json"
    )
    moved = Path(shutil.move(folder, tmp_path / "there"))
    assert resample_gui.run(moved / "a.json").entries[0].estimate == 3
    (moved / "d.csv").write_text("x\n1\n2\n9\n")
    assert "has changed" in resample_gui.run(moved / "a.json").problems[0].message
