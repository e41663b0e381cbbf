import io
import json
import os
import signal
import subprocess
import sys
import tempfile
from xml.etree import ElementTree

import pandas as pd
import pytest
from analyses import ANALYSES, EXAMPLES

import resample_gui
from resample_gui.cli import main
from resample_gui.files.command import METHODS, command_of

AUTO = str(EXAMPLES / "Auto.csv")
CV = ["cv", AUTO, "--response", "mpg", "--predictors", "horsepower"]
PROGRAM = [sys.executable, "-m", "resample_gui.cli"]


@pytest.fixture
def cli(capsys):
    def call(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        printed = capsys.readouterr()
        assert not (printed.out if status else printed.err)
        return printed.err if status else json.loads(printed.out) if "--json" in arguments else printed.out

    return call


def test_flags_give_the_books_numbers(cli):
    printed = cli(*CV, "--degree", "1-3", "--splits", "leave_one_out", "--json")
    assert [each["estimate"] for each in printed["results"]] == pytest.approx([24.23151, 19.24821, 19.33498])


def test_a_flag_implies_its_usual_kind(cli):
    assert cli(*CV, "--repeats", "3", "--json")["resamples"] == 30
    assert cli(*CV, "--penalty", "0.1,1", "--json")["results"][1]["name"] == "ridge, penalty 1"
    assert cli("bootstrap", AUTO, "--column", "mpg", "--json")["results"][0]["name"] == "mean of mpg"


def test_describe_takes_the_import_choices(cli):
    printed = cli("describe", AUTO, "--kinds", "origin=category", "--filter", "year >= 80", "--json")
    assert printed["rows"] == (pd.read_csv(AUTO).year >= 80).sum()
    assert printed["columns"][7]["kind"] == "category"
    assert "392 rows, 9 columns" in cli("describe", AUTO)


def test_run_prints_what_the_api_returns_and_a_readable_table(cli):
    assert cli("run", EXAMPLES / "Auto.json", "--json") == resample_gui.run(EXAMPLES / "Auto.json").to_dict()
    assert "Polynomial regression (degree 2) predicts mpg from horsepower" in cli("run", EXAMPLES / "Auto.json")


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_writes_a_plot_a_table_and_a_report(cli, tmp_path, name):
    (file := tmp_path / "a.json").write_text(json.dumps(ANALYSES[name]))
    plot, table, report = (tmp_path / each for each in ("p.svg", "t.csv", "r.html"))
    printed = cli("run", file, "--plot", plot, "--table", table, "--report", report, "--json")
    assert ElementTree.parse(plot).getroot().tag.endswith("svg")
    assert pd.read_csv(table).isin([printed["results"][0]["estimate"]]).any(axis=None)
    assert "seed 3" in report.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([*CV, "--folds", "500"], "392"),
        ([*CV, "--folds", "ten"], "whole number"),
        ([*CV, "--models", "lineer"], '"linear"'),
        ([*CV, "--models", "ridge", "--degree", "2"], "--degree"),
        ([*CV, "--plot", "curve.bmp"], ".png"),
        ([*CV, "--table", "nowhere/t.csv"], "folder does not exist"),
        ([*CV, "--separator", "x"], "comma"),
        (CV[:4], "redictor"),
        (["describe", "nothing.csv"], "nothing.csv"),
        (["run", AUTO], "not an analysis"),
        (["run", "nothing.json"], "nothing.json"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, arguments, said):
    assert said in cli(*arguments, status=2)


def test_the_data_file_is_never_overwritten(cli, tmp_path):
    (data := tmp_path / "d.csv").write_text("x\n1\n2\n4\n")
    assert "data file" in cli("bootstrap", data, "--column", "x", "--table", data, status=2)
    assert data.read_text() == "x\n1\n2\n4\n"


@pytest.mark.parametrize("kind", METHODS)
def test_every_method_has_a_command_with_help(capsys, kind):
    with pytest.raises(SystemExit, match="0"):
        main([command_of(kind), "--help"])
    assert "--seed" in capsys.readouterr().out


def test_a_plot_needs_no_display(tmp_path):
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    subprocess.run([*PROGRAM, *CV, "--plot", tmp_path / "p.png"], env=bare, check=True, capture_output=True)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_is_clean():
    reader, terminal = os.openpty()
    arguments = ["bootstrap", EXAMPLES / "Default.csv", "--column", "income", "--resamples", "10000000"]
    with subprocess.Popen(
        [*PROGRAM, *arguments], stderr=terminal, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        shown = b""
        while b" left" not in shown and b"Traceback" not in shown:
            shown += os.read(reader, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    shown += os.read(reader, 100_000)
    os.close(reader)
    os.close(terminal)
    assert b"of 10,000,000" in shown and b"stopped" in shown and b"Traceback" not in shown


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_legacy_code_page_keeps_minus_signs_and_tells_names_apart(tmp_path, monkeypatch, encoding):
    (data := tmp_path / "d.csv").write_text("体重\n-1.5\n-2.5\n-3.5\n-2.5\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(piped := io.BytesIO(), encoding))
    assert main(["jackknife", str(data), "--column", "体重"]) == 0
    printed = piped.getvalue().decode(encoding)
    assert " -2.5" in printed and "\\u4f53\\u91cd" in printed and "?" not in printed


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_line_of_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*PROGRAM, *CV], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "the disk is full" in done.stderr


def test_only_a_project_needs_a_temporary_folder(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "none"))
    assert "mpg" in cli(*CV)
    assert "temporary folder" in cli(*CV, "--project", tmp_path / "p.resample", status=2)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        (f'"seed": {"9" * 5000}', "thousands of digits"),
        (f'"seed": {"9" * 50}', "Seed must be less than"),
        ('"data": "a\\u0000.csv"', "no path may have"),
        ('"data": "a\\ud800.csv"', "no path may have"),
        (f'"data": "{"a" * 5000}.csv"', "too long"),
    ],
    ids=["endless seed", "large seed", "null", "surrogate", "long path"],
)
def test_an_absurd_seed_or_path_is_named(cli, tmp_path, setting, said):
    method = json.dumps(ANALYSES["jackknife"]["method"])
    (file := tmp_path / "a.json").write_text(f'{{{setting}, "method": {method}}}')
    assert said in cli("run", file, status=2)
