"""All that the user has set up, as one value. Undo goes back to an earlier one, and Save writes one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from resample_gui.core.analysis import as_recipe
from resample_gui.core.preparing.recipe import Recipe
from resample_gui.files.data_copy import DataCopy
from resample_gui.files.project import Project, SavedAnalysis, SavedResult
from resample_gui.gui.state.draft import Draft, Values, roles_in
from resample_gui.gui.state.running import RunRecord
from resample_gui.report.figure_edits import FigureEdits
from resample_gui.report.titles import default_title


@dataclass(frozen=True)
class Tab:
    """One analysis. `key` stays with it when it moves, and `overlays` are the keys of others drawn over it."""

    key: int
    draft: Draft
    name: str = ""
    notes: str = ""
    figures: Mapping[str, FigureEdits] = field(default_factory=dict)
    overlays: tuple[int, ...] = ()
    along: str | None = None

    @property
    def title(self) -> str:
        return self.name or default_title(self.draft.method)


@dataclass(frozen=True)
class Workspace:
    """`shown` is the key of the tab in front, or None for the data."""

    data: DataCopy | None = None
    reading: Values = field(default_factory=dict)
    tabs: tuple[Tab, ...] = ()
    shown: int | None = field(default=None, compare=False)
    prepare: tuple[Values, ...] = ()

    @property
    def recipe(self) -> Recipe:
        return as_recipe(self.reading, self.prepare)

    @property
    def table_key(self) -> object:
        """The same for any two that hold the same table."""
        return self.data, self.reading, self.prepare

    def tab(self, key: int | None) -> Tab | None:
        return next((tab for tab in self.tabs if tab.key == key), None)

    def with_tab(self, changed: Tab) -> "Workspace":
        return replace(self, tabs=tuple(changed if tab.key == changed.key else tab for tab in self.tabs))

    def with_new(self, tab: Tab, after: int | None = None) -> "Workspace":
        place = next((at + 1 for at, each in enumerate(self.tabs) if each.key == after), len(self.tabs))
        return replace(self, tabs=(*self.tabs[:place], tab, *self.tabs[place:]), shown=tab.key)

    def without(self, key: int) -> "Workspace":
        place = next(at for at, tab in enumerate(self.tabs) if tab.key == key)
        tabs = tuple(
            replace(tab, overlays=tuple(other for other in tab.overlays if other != key))
            for tab in self.tabs
            if tab.key != key
        )
        neighbour = tabs[min(place, len(tabs) - 1)].key if tabs else None
        return replace(self, tabs=tabs, shown=neighbour if self.shown == key else self.shown)

    def as_project(self, records: Sequence[RunRecord | None]) -> Project:
        """`records` has each tab's finished result, or None."""
        assert self.data is not None
        keys = [tab.key for tab in self.tabs]
        analyses = [
            SavedAnalysis(
                title=tab.name,
                notes=tab.notes,
                seed=tab.draft.seed,
                method=tab.draft.method,
                roles=tab.draft.roles,
                figures=dict(tab.figures),
                overlays=tuple(keys.index(other) for other in tab.overlays),
                along=tab.along,
            )
            for tab in self.tabs
        ]
        results = [
            None if each is None else SavedResult(each.report, each.numbers or {}, each.done) for each in records
        ]
        current = None if self.shown is None else keys.index(self.shown)
        return Project(self.data, self.recipe, analyses, results, current)

    @classmethod
    def of_project(cls, project: Project) -> "Workspace":
        """The keys are the positions."""
        keys = range(len(project.analyses))
        tabs = tuple(
            Tab(
                key,
                _draft_of(each),
                each.title,
                each.notes,
                each.figures,
                tuple(at for at in each.overlays if at in keys),
                each.along,
            )
            for key, each in enumerate(project.analyses)
        )
        shown = project.current if project.current in keys else None
        return cls(project.data, project.recipe.reading.chosen, tabs, shown, project.recipe.plain_steps)


def _draft_of(saved: SavedAnalysis) -> Draft:
    return Draft(saved.seed, saved.method, saved.roles or roles_in(saved.method))
