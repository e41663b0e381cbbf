"""Ways to come by a workspace and its table. Each runs off the main thread, and changes nothing if it fails."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from resample_gui.core.analysis import Analysis
from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError, Problem
from resample_gui.files.data_copy import copy_data, copy_of_second, second_file_in, with_second_copy
from resample_gui.files.project import SavedResult, read_project
from resample_gui.files.saved import about_change
from resample_gui.gui.state import edits
from resample_gui.gui.state.dataset import Dataset, likely_roles, load_dataset
from resample_gui.gui.state.draft import Draft, Values
from resample_gui.gui.state.form_rows import form_rows
from resample_gui.gui.state.presets import Presets
from resample_gui.gui.state.running import RunRecord
from resample_gui.gui.state.runs import analysis_of
from resample_gui.gui.state.work import Tab, Workspace
from resample_gui.gui.state.worker import Publish


@dataclass(frozen=True, eq=False)
class Opened:
    workspace: Workspace
    dataset: Dataset
    # The saved results, under the keys of their tabs.
    records: Mapping[int, RunRecord] = field(default_factory=dict)
    notices: Sequence[Problem] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Opening:
    """`path` is what is being read. One that `is_new` replaces the whole project, and others are steps within it."""

    path: Path
    is_new: ClassVar[bool] = True
    # Whether what it opens is kept nowhere else as it stands.
    unsaved: bool = False

    def load(self, folder: Path, before: Dataset | None, progress: Publish) -> Opened:
        """`folder` is for copies of data files."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class DataOpening(Opening):
    """A data file, with the `analysis` that names it if there is one, and the `file` that this came from."""

    reading: Values = field(default_factory=dict)
    analysis: Analysis | None = None
    file: Path | None = None

    def load(self, folder: Path, before: Dataset | None, progress: Publish) -> Opened:
        steps = self.analysis.recipe.plain_steps if self.analysis else ()
        workspace = Workspace(data := copy_data(self.path, folder), self.reading, prepare=steps)
        dataset = load_dataset(data, workspace.recipe, progress)
        if self.analysis is None:
            return Opened(workspace, dataset)
        draft, (response, predictors) = Draft.of(self.analysis), likely_roles(dataset.sample)
        draft = replace(draft, method=with_second_copy(draft.method, folder)[0])
        draft = replace(draft, roles={"response": response, "predictors": predictors} | draft.roles)
        notices = about_change(self.analysis.fingerprint, dataset.copy.fingerprint, self.path)
        if (now := second_file_in(draft.method)) and (then := second_file_in(Draft.of(self.analysis).method)):
            notices += about_change(then.fingerprint, now.fingerprint, Path(now.name))
        return Opened(workspace.with_new(Tab(0, draft)), dataset, notices=notices)


@dataclass(frozen=True, eq=False, kw_only=True)
class ProjectOpening(Opening):
    """`data_folder` holds the data of a project that was written without it."""

    data_folder: Path | None = None

    def load(self, folder: Path, before: Dataset | None, progress: Publish) -> Opened:
        project = read_project(self.path, self.data_folder or folder)
        if self.data_folder is not None:
            project = replace(project, data=replace(copy_data(project.data.path, folder), source=project.data.source))
            for splits in filter(None, (second_file_in(each.method) for each in project.analyses)):
                if kept := copy_of_second(splits, self.data_folder):
                    copy_data(kept.path, folder)
        workspace, dataset = Workspace.of_project(project), load_dataset(project.data, project.recipe, progress)
        try:
            for tab in workspace.tabs:
                form_rows(tab.draft, Presets(dataset.sample, tab.draft.roles, tab.draft.method))
                _ = tab.title
            records = {
                tab.key: _record(dataset, tab, saved) for tab, saved in zip(workspace.tabs, project.results) if saved
            }
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f'"{self.path.name}" is damaged: its settings make no sense. Open an earlier copy.'
            ) from error
        return Opened(workspace, dataset, records)


def _record(dataset: Dataset, tab: Tab, saved: SavedResult) -> RunRecord:
    analysis, steps = analysis_of(dataset, tab.draft), saved.steps
    record = RunRecord(dataset, tab.draft, analysis, None, saved.report, steps, steps, numbers=saved.numbers)
    return replace(record.without_result(), progress="As saved")


@dataclass(frozen=True, eq=False, kw_only=True)
class Rereading(Opening):
    """The table that `workspace` asks for. With `mend` its analyses are made to suit that, and `afresh` takes the data
    file as it now is. `then` stands in for recording the step, when it is one of Undo or Redo.
    """

    is_new = False
    workspace: Workspace
    mend: bool = False
    afresh: bool = False
    then: Callable[[], None] | None = None
    # An analysis to add, which is made once the table is known.
    new_tab: Callable[[Table], Tab] | None = None

    def load(self, folder: Path, before: Dataset | None, progress: Publish) -> Opened:
        workspace = replace(self.workspace, data=copy_data(self.path, folder)) if self.afresh else self.workspace
        assert workspace.data is not None and before is not None
        dataset = load_dataset(workspace.data, workspace.recipe, progress, before)
        if self.mend:
            tabs = (
                replace(tab, draft=edits.with_roles(tab.draft, dataset.sample, {}, before.sample))
                for tab in workspace.tabs
            )
            workspace = replace(workspace, tabs=tuple(tabs))
        if self.new_tab is not None:
            workspace = workspace.with_new(self.new_tab(dataset.sample))
        return Opened(workspace, dataset)
