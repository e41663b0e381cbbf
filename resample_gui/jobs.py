"""What one call of `resample-cli` runs, and the files that it writes."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from resample_gui import api
from resample_gui.core.analysis import Analysis
from resample_gui.core.data.table import Table, suggestion
from resample_gui.core.methods.base import DataMethod
from resample_gui.core.methods.predicting import PredictionMethod
from resample_gui.core.problems import InputError, listed
from resample_gui.core.result import Result
from resample_gui.files import project, saved
from resample_gui.files.atomic import check_writable
from resample_gui.files.data_copy import DataCopy, copy_data
from resample_gui.files.project import Project, SavedAnalysis, SavedResult
from resample_gui.files.tables import write_table
from resample_gui.report.content import Report, Section, overlaid
from resample_gui.report.figure_edits import with_edits
from resample_gui.report.model.importance import NOT_MEASURED
from resample_gui.report.titles import default_title

OUTPUTS = ("plot", "table", "report", "project")


@dataclass(frozen=True, eq=False)
class Job:
    """`saved` has the title, notes and figures of each analysis. `copy` is set where a project is read or written."""

    analyses: Sequence[Analysis]
    saved: Sequence[SavedAnalysis]
    copy: DataCopy | None = None
    table: Table | None = None
    is_list: bool = False

    @property
    def data(self) -> Path | None:
        return self.copy.source if self.copy else Path(name) if (name := self.analyses[0].data) else None

    def tables(self) -> Iterator[Table | None]:
        """One for each analysis, prepared. Those that read the same file in the same way share the reading."""
        if self.table is not None or len(self.analyses) == 1:
            yield self.table or api.prepared_table(self.analyses[0])
            return
        before, table, found = None, None, None
        for analysis in self.analyses:
            if analysis.data is None:
                yield None
                continue
            data, reading = Path(analysis.data), analysis.recipe.before_steps
            if table is None or before != (data, reading):
                before, table, found = (data, reading), api.load(data, reading), saved.fingerprint(data)
            changed = saved.about_change(analysis.fingerprint, found, data)
            yield api.prepared_table(analysis, replace(table, problems=(*changed, *table.problems)))

    def predicting(self, number: int | None) -> Analysis:
        """The one with this number, or else the only one that has a model."""
        numbers = [at for at, each in enumerate(self.analyses, 1) if isinstance(each.method, PredictionMethod)]
        if number is None and len(numbers) > 1:
            raise InputError(f"Analyses {listed(map(str, numbers), 20)} each have a model. Choose one with --number.")
        number = next(iter(numbers), 1) if number is None else number
        if not 1 <= number <= len(self.analyses):
            raise InputError(f"There is no analysis {number}. They are numbered from 1 to {len(self.analyses)}.")
        return self.analyses[number - 1]

    def sections(self, reports: Sequence[Report]) -> list[Section]:
        titles = [own.title or default_title(own.method) for own in self.saved]
        sections = []
        for title, own, report in zip(titles, self.saved, reports):
            others = [(titles[at], reports[at]) for at in own.overlays if 0 <= at < len(reports)]
            sections.append(Section(title, with_edits(overlaid(report, others), own.figures), own.notes))
        return sections


def _scratch(held: ExitStack) -> Path:
    """A folder for a project's data. Nothing else needs one, so everything else runs on a full disk."""
    try:
        return Path(held.enter_context(tempfile.TemporaryDirectory(prefix="resample-")))
    except OSError as error:
        raise InputError(
            "A project needs a temporary folder, but none can be written to. Free some space, or name one in TMPDIR."
        ) from error


def job_of_flags(analysis: Analysis, table: Table | None, held: ExitStack, for_project: bool) -> Job:
    return Job([analysis], [_untitled(analysis)], _copy_for([analysis], held) if for_project else None, table)


def job_of_files(paths: Sequence[Path], held: ExitStack, for_project: bool) -> Job:
    if any(path.suffix.lower() == project.SUFFIX for path in paths):
        if len(paths) > 1:
            raise InputError("A project is run alone. Give one project, or any number of analysis files.")
        opened = project.read_project(paths[0], _scratch(held))
        if not opened.analyses:
            raise InputError(f'"{paths[0].name}" holds data but no analysis. Open it in the window, and add one.')
        return Job(project.analyses_of(opened), opened.analyses, opened.data, is_list=True)
    analyses = [saved.read_analysis(path) for path in paths]
    copy = _copy_for(analyses, held) if for_project else None
    return Job(analyses, [_untitled(each) for each in analyses], copy, is_list=len(paths) > 1)


def _untitled(analysis: Analysis) -> SavedAnalysis:
    return SavedAnalysis(seed=analysis.seed, method=analysis.method.model_dump(mode="json"))


def _copy_for(analyses: Sequence[Analysis], held: ExitStack) -> DataCopy:
    first = analyses[0]
    for number, analysis in enumerate(analyses, 1):
        if analysis.data is None or not isinstance(analysis.method, DataMethod):
            raise InputError(f"A project holds analyses of a table, but analysis {number} has none. Leave it out.")
        if (analysis.data, analysis.recipe) != (first.data, first.recipe):
            how = (
                "another file" if analysis.data != first.data else "the file with other import choices, filter or steps"
            )
            raise InputError(
                f"A project holds one table, but analysis {number} reads {how}. Save it as a project of its own."
            )
    return copy_data(Path(first.data or "").absolute(), _scratch(held))


def check_outputs(given: Mapping[str, Any], job: Job) -> None:
    """Before the run, which may be long."""
    if len(job.analyses) > 1 and (single := next((name for name in ("plot", "table") if name in given), None)):
        raise InputError(
            f"--{single} is for one analysis, but there are {len(job.analyses)}. Use --report, or run one."
        )
    if "project" in given and given["project"].suffix.lower() != project.SUFFIX:
        raise InputError(f'"{given["project"].name}" must end in {project.SUFFIX}.')
    if given.keys() & {"plot", "report"}:
        from resample_gui import export

        for name, formats in (("plot", export.PLOT_FORMATS), ("report", export.REPORT_FORMATS)):
            if name in given:
                export.format_of(given[name], formats)
    for name in OUTPUTS:
        if name in given:
            check_writable(given[name], job.data)


def write_outputs(given: Mapping[str, Any], job: Job, results: Sequence[Result], reports: Sequence[Report]) -> None:
    """One that fails does not keep the others from being written."""
    failures = []
    for name in OUTPUTS:
        try:
            if name in given:
                _write(name, given, job, results, reports)
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError(" ".join(failures))


def _write(name: str, given: Mapping[str, Any], job: Job, results: Sequence[Result], reports: Sequence[Report]) -> None:
    sections, path = job.sections(reports), given[name]
    first = sections[0].report
    if name == "table":
        write_table(_named([*first.grids, *first.sheets], given.get("table_name"), "table").records(), path, job.data)
    elif name == "project":
        assert job.copy is not None
        finished = [SavedResult(report, result.to_dict(), result.done) for report, result in zip(reports, results)]
        project.write_project(Project(job.copy, job.analyses[0].recipe, job.saved, finished, current=0), path)
    else:
        from resample_gui import export

        if name == "plot":
            if given.get("plot_name", "").casefold() == "importance" and NOT_MEASURED in first.charts:
                raise InputError("Importance was not measured. Add --importance, or set it in the analysis.")
            export.write_plot(_named(first.drawn, given.get("plot_name"), "plot"), path, job.data)
        else:
            export.write_report(sections, path, job.data)


def _named(items: Sequence[Any], name: str | None, what: str) -> Any:
    by_name = {item.name.casefold(): item for item in items}
    if name is not None and name.casefold() not in by_name:
        raise InputError(
            f'This result has no {what} "{name}". {suggestion(name, (item.name for item in items), f"{what}s")}'
        )
    return items[0] if name is None else by_name[name.casefold()]
