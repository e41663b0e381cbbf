"""check_program.py FOLDER checks the command line of the bundle in FOLDER. Run it in the environment that built it.

A bundle fails where a module or a data file was left out, so every kind of analysis, file and output is tried.
"""

import contextlib
import json
import locale
import math
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

import resample_gui
from resample_gui.core.analysis import as_analysis
from resample_gui.files.assets import ASSETS
from resample_gui.files.command import as_command

BUNDLE = Path(sys.argv[1]).absolute()
ANALYSES = runpy.run_path(str(Path(__file__).resolve().parents[1] / "tests" / "analyses.py"))["ANALYSES"]
AUTO = str(ASSETS / "examples" / "Auto.csv")
CARS = ["cv", AUTO, "--response", "mpg", "--predictors", "horsepower"]


def call(*arguments: str, status: int = 0) -> str:
    done = subprocess.run([BUNDLE / "resample-cli", *arguments], input=b"", capture_output=True, timeout=180)
    said = (done.stderr if status else done.stdout).decode(locale.getencoding())
    assert done.returncode == status and b"Traceback" not in done.stderr, (arguments, done)
    return said


def estimates(result: dict[str, Any]) -> list[float]:
    return [each["estimate"] for each in result["results"]]


def alike(found: list[float], expected: list[float]) -> bool:
    return all(a == b or math.isclose(a, b, rel_tol=1e-6) for a, b in zip(found, expected, strict=True))


def the_numbers_in_the_book() -> None:
    found = json.loads(call(*CARS, "--degree", "1-3", "--splits", "leave_one_out", "--json"))
    assert alike(estimates(found), [24.23151, 19.24821, 19.33498]), found


def every_kind_of_analysis() -> None:
    files = [Path(f"{number}.json") for number in range(len(ANALYSES))]
    for file, analysis in zip(files, ANALYSES.values()):
        file.write_text(json.dumps(analysis))
    found = json.loads(call("run", *map(str, files), "--json"))
    for (name, analysis), result in zip(ANALYSES.items(), found, strict=True):
        assert alike(estimates(result), estimates(resample_gui.run(analysis).to_dict())), name


def every_kind_of_file() -> None:
    cities = ["Москва столица", "Новосибирск и область", "Екатеринбург", "Нижний Новгород"]
    frame = pd.DataFrame({"city": cities * 5, "size": range(20)})
    frame.to_csv("legacy.csv", index=False, encoding="cp1251")
    frame.to_excel("book.xlsx", index=False)
    pyreadstat.write_sav(frame, "spss.sav")
    pyreadstat.write_dta(frame, "stata.dta")
    rows = "".join(f"'{city}',{size}\n" for city, size in frame.to_numpy())
    header = "@relation r\n@attribute city string\n@attribute size numeric\n@data\n"
    Path("weka.arff").write_text(header + rows, encoding="utf-8")
    for name in ("legacy.csv", "book.xlsx", "spss.sav", "stata.dta", "weka.arff"):
        found = json.loads(call("describe", name, "--filter", f'city = "{cities[2]}"', "--json"))
        assert found["rows"] == 5, (name, found)


def every_kind_of_output() -> None:
    call(*CARS, "--plot", "p.png", "--table", "t.csv", "--report", "r.pdf", "--project", "größe.resample")
    call("run", "größe.resample", "--plot", "p.svg", "--report", "r.html")
    for name, sign in {"p.png": b"PNG", "p.svg": b"<svg", "t.csv": b"MSE", "r.pdf": b"%PDF", "r.html": b"mpg"}.items():
        assert sign in Path(name).read_bytes(), name
    assert json.loads(call("predict", "größe.resample", AUTO, "--json"))["results"]


def refusals() -> None:
    assert "392" in call(*CARS, "--folds", "500", status=2)
    assert "nothing.csv" in call("describe", "nothing.csv", status=2)


def minus_signs_in_a_pipe() -> None:
    printed = call("bootstrap", AUTO, "--statistic", "correlation", "--columns", "mpg", "weight")
    assert "-0.832" in printed.replace("−", "-"), printed


def a_copied_command_in_the_shell() -> None:
    names = ["a>76 & b", "x^2|y", 'the "%PATH%" >it', "it's $HOME"]
    pd.read_csv(AUTO)[["mpg", "year", "weight", "horsepower"]].set_axis(names, axis=1).to_csv("a b.csv", index=False)
    method = {"kind": "cross_validation", "response": names[0], "predictors": names[1:], "models": [{"kind": "linear"}]}
    steps = [{"kind": "compute", "name": "z", "expression": '"x^2|y"^2'}]
    analysis = as_analysis({"data": "a b.csv", "reading": {"filter": ["z>5776"]}, "prepare": steps, "method": method})
    path, before = f"{BUNDLE}{os.pathsep}{os.environ['PATH']}", set(os.listdir())
    printed = subprocess.check_output(
        f"{as_command(analysis)} --json", shell=True, input=b"", env=os.environ | {"PATH": path}
    )
    assert alike(estimates(json.loads(printed)), estimates(resample_gui.run(analysis).to_dict()))
    assert set(os.listdir()) == before


def the_notices() -> None:
    text = (BUNDLE / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    for part in ("GNU LESSER GENERAL PUBLIC LICENSE", "HarfBuzz", "PCRE2", "\nPython\n", "chardet", "liac-arff"):
        assert part in text, part


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for check in (
            the_numbers_in_the_book,
            a_copied_command_in_the_shell,
            minus_signs_in_a_pipe,
            every_kind_of_file,
            every_kind_of_output,
            every_kind_of_analysis,
            refusals,
            the_notices,
        ):
            check()
            print(f"Passed: {check.__name__.replace('_', ' ')}", flush=True)
