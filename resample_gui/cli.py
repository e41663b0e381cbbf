"""`resample-cli`: the same analyses from a terminal. It needs no display."""

import argparse
import atexit
import gc
import json
import logging
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from resample_gui import api
from resample_gui.core.analysis import Analysis, as_analysis, as_recipe
from resample_gui.core.data.table import Table
from resample_gui.core.preparing.recipe import Recipe, with_time_order
from resample_gui.core.problems import InputError, listed
from resample_gui.core.result import Result
from resample_gui.core.running.cluster import connected
from resample_gui.core.running.memory import OUT_OF_MEMORY
from resample_gui.core.spec.fields import FieldSpec, fields_of
from resample_gui.core.spec.markers import Situation
from resample_gui.core.spec.reading import Reading
from resample_gui.core.version import __version__
from resample_gui.files import command, console
from resample_gui.files.atomic import check_writable
from resample_gui.files.shell import VERBATIM
from resample_gui.files.tables import write_table
from resample_gui.jobs import OUTPUTS, check_outputs, job_of_files, job_of_flags, write_outputs
from resample_gui.report import build_report, terminal
from resample_gui.report.model.new_rows import records
from resample_gui.report.progress import Pace

BAD_INPUT, INTERRUPTED = 2, 130


def program() -> int:
    """`main` as a whole process, a third of whose time would go on searching the libraries' objects for cycles."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # scikit-learn's forests disturb the warning filters when fitted on several threads, and then warn of that.
    logging.captureWarnings(True)
    # Dask logs tracebacks for failures that it also raises, and that are then explained in a sentence.
    logging.disable(logging.ERROR)
    if (status := main()) == INTERRUPTED:
        # Python would otherwise wait for a library's fit, which cannot be interrupted.
        os._exit(status)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    console.allow_any_encoding()
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        given = vars(_parser().parse_args(words[1:] if words[:1] == [VERBATIM] else words))
        if given["command"] == "describe":
            console.show(_describe(given))
        elif given["command"] == "predict":
            _predict(given)
        else:
            _analyse(given)
    except InputError as error:
        print(f"resample-cli: {error}{_flag_hint(error)}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print(f"resample-cli: {OUT_OF_MEMORY}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("resample-cli: stopped.", file=sys.stderr)
        return INTERRUPTED
    return 0


def _flag_hint(error: InputError) -> str:
    choices = error.fix.changes.get("reading", {}) if error.fix else {}
    return f" (See {listed(map(command.option, choices))}.)" if choices else ""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "resample-cli", description="Cross-validation and the bootstrap for a table of data."
    )
    parser.add_argument("--version", action="version", version=f"Resample {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, **more: Any) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, argument_default=argparse.SUPPRESS, **more)
        sub.add_argument("--json", action="store_true", help="Print JSON in place of tables.")
        return sub

    describe = add("describe", "Show how a data file is read.")
    _add_data(describe)
    run = add("run", "Run saved analyses of one table, or a project.")
    run.add_argument("analysis", type=Path, nargs="+", metavar="FILE", help="Analysis files, or one project.")
    _add_outputs(run)
    predict = add("predict", "Predict new rows with the model that a saved cross-validation selects.")
    predict.add_argument("analysis", type=Path, metavar="ANALYSIS", help="An analysis file, or a project.")
    predict.add_argument("new_data", type=Path, metavar="NEW_DATA", help="A file with the model's predictors.")
    predict.add_argument("--number", type=int, metavar="N", help="Which of a project's analyses, counting from 1.")
    predict.add_argument("--model", metavar="NAME", help="Another candidate than the one that is selected.")
    predict.add_argument("--table", type=Path, metavar="F.csv", help="Write the predictions beside their inputs.")
    for kind, method in command.METHODS.items():
        name = command.command_of(kind)
        sub = add(name, (method.__doc__ or "").splitlines()[0], aliases=([kind] if kind != name else []))
        sub.set_defaults(kind=kind)
        _add_flags(sub.add_argument_group("the method"), command.flags(method) | {"seed": fields_of(Analysis)["seed"]})
        if "group_by" in fields_of(method):
            _add_data(sub)
        _add_outputs(sub)
    return parser


def _add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="A text file, a workbook, or an SPSS, Stata, SAS or ARFF file.")
    _add_flags(parser.add_argument_group("reading the file"), command.flags(Reading))
    parser.add_argument(
        "--prepare",
        nargs="+",
        action="extend",
        metavar="STEP",
        help="Steps to take once it is read: NAME=FORMULA for a new column, or any step as JSON.",
    )


def _add_flags(group: Any, flags: dict[str, FieldSpec]) -> None:
    for flag, spec in flags.items():
        options = [kind for kind, each in spec.kinds.items() if each.label] or spec.choices
        summary = spec.info.description or ""
        if options:
            summary += f" One of: {listed(options, 20)}."
        if spec.default not in (None, (), {}, False):
            summary += f" Default: {spec.default[0] if isinstance(spec.default, tuple) else spec.default}."
        settings: dict[str, Any] = {
            "metavar": "COLUMN=VALUE" if command.is_mapping(spec) else flag.split("_")[-1].upper()
        }
        if spec.scalar is bool:
            settings = {"action": argparse.BooleanOptionalAction if spec.default else "store_true"}
        elif spec.count is not None or command.is_mapping(spec):
            settings |= {"nargs": "+", "action": "extend"}
        group.add_argument(command.option(flag), dest=flag, help=summary.replace("%", "%%"), **settings)
        if "_" in flag:
            group.add_argument(f"--{flag}", dest=flag, help=argparse.SUPPRESS, **settings)


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--plot", type=Path, metavar="F.png|svg|pdf", help="Write the main plot.")
    group.add_argument("--plot-name", metavar="NAME", help="Which plot to write, such as Fit or Q-Q.")
    group.add_argument("--table", type=Path, metavar="F.csv", help="Write the table of results.")
    group.add_argument("--table-name", metavar="NAME", help="Which table to write, such as Replicates.")
    group.add_argument("--report", type=Path, metavar="F.html|pdf", help="Write the whole report.")
    group.add_argument(
        "--project", type=Path, metavar="F.resample", help="Save the data, settings and results as a project."
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def _load(given: dict[str, Any]) -> tuple[Table, Recipe]:
    """The table as it is read, before its steps."""
    steps = [command.step_of(word) for word in given.get("prepare", ())]
    recipe = as_recipe(command.from_flags(Reading, given, Situation()), steps)
    recipe = recipe.model_copy(update={"prepare": with_time_order(recipe.prepare, given.get("order_by"))})
    return api.load(Path(given["data"]), recipe.before_steps), recipe


def _json(content: Any) -> str:
    return json.dumps(content, indent=2, allow_nan=False)


def _describe(given: dict[str, Any]) -> str:
    table, recipe = _load(given)
    table = recipe.prepared(table)
    return _json(table.to_dict()) if "json" in given else terminal.table_text(table)


def _from_flags(given: dict[str, Any]) -> tuple[Analysis, Table | None]:
    table, recipe = _load(given) if "data" in given else (None, Recipe())
    table = table and recipe.prepared(table)
    response = table.by_name.get(given.get("response", "")) if table else None
    situation = Situation(
        "category" if response and response.kind == "category" else "number", "group_by" in given, "order_by" in given
    )
    method = {"kind": given["kind"], **command.from_flags(command.METHODS[given["kind"]], given, situation)}
    return as_analysis(
        {**dict(recipe), "method": method} | {name: given[name] for name in ("data", "seed") if name in given}
    ), table


def _analyse(given: dict[str, Any]) -> None:
    with ExitStack() as held:
        if "analysis" in given:
            job = job_of_files(given["analysis"], held, "project" in given)
        else:
            job = job_of_flags(*_from_flags(given), held, "project" in given)
        check_outputs(given, job)
        with connected(given.get("scheduler")) as client:
            results = [
                _finish(api.results_of(analysis, table, client)) for analysis, table in zip(job.analyses, job.tables())
            ]
        if "json" in given:
            numbers = [result.to_dict() for result in results]
            console.show(_json(numbers if job.is_list else numbers[0]))
            if not given.keys() & set(OUTPUTS):
                return
        reports = [build_report(result, along=saved.along) for result, saved in zip(results, job.saved)]
        # Printing comes first, so that an output which fails cannot cost the result.
        if "json" not in given:
            console.show(terminal.sections_text(job.sections(reports), job.is_list))
        write_outputs(given, job, results, reports)


def _predict(given: dict[str, Any]) -> None:
    with ExitStack() as held:
        job = job_of_files([given["analysis"]], held, for_project=False)
        analysis = job.predicting(given.get("number"))
        for protected in (job.data, given["new_data"]) if "table" in given else ():
            check_writable(given["table"], protected)
        new = api.predict(analysis, given["new_data"], model=given.get("model"))
    console.show(_json(new.to_dict()) if "json" in given else terminal.new_rows_text(new))
    if "table" in given:
        write_table(records(new), given["table"], given["new_data"])


def _finish(results: Iterator[Result]) -> Result:
    pace, shown, width = Pace(), time.monotonic(), 0
    try:
        for result in results:
            text = pace.describe(result)
            if sys.stderr.isatty() and time.monotonic() - shown > 0.1:
                line = f"[{'#' * (30 * result.done // result.total):<30}] {text}"
                shown, width = time.monotonic(), max(width, len(line))
                print(f"\r{line:<{width}}", end="", file=sys.stderr, flush=True)
    finally:
        print((f"\r{' ' * width}\r" if width else ""), end="", file=sys.stderr)
    return result


if __name__ == "__main__":
    sys.exit(program())
