"""Copy as Python and Copy as command, tested by running them."""

import ast
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from analyses import ANALYSES, EXAMPLES

import resample_gui
from resample_gui.cli import main
from resample_gui.core.analysis import as_analysis
from resample_gui.core.spec.sweeps import parse_sweep, spell_sweep
from resample_gui.files.command import as_arguments, as_command, as_python

AWKWARD = ["-y", "it's $HOME", 'a "b" \\n', "größe; rm *", "--json", "a=b"]


@pytest.fixture
def awkward(tmp_path):
    values = np.random.default_rng(0).normal(size=(40, 6))
    values[:, -1] = values[:, -1] > 0
    pd.DataFrame(values, columns=AWKWARD).to_csv(path := tmp_path / "my $data [1].csv", index=False)
    models = [{"kind": "ridge", "penalty": [1e-5, 0.5]}, {"kind": "lasso", "penalty": 0.01}, {"kind": "baseline"}]
    method = {"kind": "cross_validation", "response": AWKWARD[0], "predictors": AWKWARD[1:], "models": models}
    reading = {"kinds": {"a=b": "category"}, "filter": ['"-y" > -1']}
    return as_analysis({"data": str(path), "seed": 5, "reading": reading, "method": method})


@pytest.mark.parametrize("name", ANALYSES)
def test_the_flags_reproduce_the_numbers(name, capsys):
    assert main([*as_arguments(as_analysis(ANALYSES[name])), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == resample_gui.run(ANALYSES[name]).to_dict()


def test_the_command_runs_in_a_shell(awkward):
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(f"{as_command(awkward)} --json", shell=True, env=os.environ | {"PATH": path})
    assert json.loads(printed) == resample_gui.run(awkward).to_dict()


def test_the_python_runs(awkward):
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-"], input=as_python(awkward), encoding="utf-8")
    assert ast.literal_eval(printed) == resample_gui.run(awkward).to_dict()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1-4", [1, 2, 3, 4]),
        ("1 – 3, 7", [1, 2, 3, 7]),
        ("2 to 3", [2, 3]),
        ("1e-3; 0.5 2", [0.001, 0.5, 2]),
        ("2-", ["2-"]),
    ],
)
def test_a_sweep_is_read_as_people_type_it(text, values):
    assert parse_sweep(text, False) == parse_sweep(spell_sweep(values), False) == values


@pytest.mark.parametrize(
    ("text", "whole_numbers", "values"),
    [
        ("0,05", False, [0.05]),
        ("0,1; 0,5 2", False, [0.1, 0.5, 2]),
        ("0,1, 0,5", False, [0.1, 0.5]),
        ("0, 5", False, [0, 5]),
        ("1,10,100", False, [1, 10, 100]),
        ("0.1,1", False, [0.1, 1]),
        ("1,2", True, [1, 2]),
        ("1-3,7", True, [1, 2, 3, 7]),
        ("50,100", True, [50, 100]),
        ("1,000", True, [1000]),
        ("500; 1,500", True, [500, 1500]),
    ],
)
def test_a_comma_is_read_where_only_one_reading_fits(text, whole_numbers, values):
    assert parse_sweep(text, whole_numbers) == values


@pytest.mark.parametrize(
    ("model", "flag", "text", "advice"),
    [
        ("ridge", "--penalty", "0,5", "0.5 for one number, or 0 5 for two"),
        ("ridge", "--penalty", "0,1,0,5", "decimals with a point"),
        ("forest", "--trees", "1,500", "1500 for one number, or 1 500 for two"),
    ],
)
def test_a_comma_that_could_be_read_in_two_ways_is_refused(model, flag, text, advice, capsys):
    data = ["cv", str(EXAMPLES / "Auto.csv"), "--response", "mpg", "--predictors", "weight"]
    assert main([*data, "--models", model, flag, text]) == 2
    assert advice in capsys.readouterr().err


def test_a_huge_range_is_cut_short_to_be_refused():
    assert len(parse_sweep("1-999999999", True)) == 201
