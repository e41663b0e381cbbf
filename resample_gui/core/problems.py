"""What the program tells users: a refusal, or a problem that stands beside a result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Fix:
    """A button that answers a problem.

    `changes` is part of an analysis file, such as `{"method": {"group_by": "clinic"}}`, and is merged into it.
    """

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Problem:
    """Where it tells of rows that were left out, `exclusion` is the sentence for the methods paragraph."""

    severity: Literal["note", "warning"]
    message: str
    fix: Fix | None = field(default=None, compare=False)
    exclusion: str = field(default="", compare=False)

    def of_file(self, name: str) -> "Problem":
        """As said of another file than the one that is open, whose reading no button can change."""
        fix = self.fix if self.fix and "reading" not in self.fix.changes else None
        return Problem(
            self.severity, f'In "{name}": {self.message}', fix, self.exclusion and f'In "{name}": {self.exclusion}'
        )

    def to_dict(self) -> dict[str, str]:
        return {"severity": self.severity, "message": self.message}


class InputError(ValueError):
    """Bad input. The message gives the fact with its numbers, then the way out.

    `field` names the parameter at fault, so that the form can put the message beside it. Where an analysis
    has several of that name, `path` leads to the one that is meant.
    """

    def __init__(
        self, message: str, field: str | None = None, fix: Fix | None = None, path: tuple[int | str, ...] = ()
    ) -> None:
        super().__init__(message)
        self.field = field
        self.fix = fix
        self.path = path


def note(message: str, fix: Fix | None = None) -> Problem:
    return Problem("note", message, fix)


def warning(message: str, fix: Fix | None = None) -> Problem:
    return Problem("warning", message, fix)


def exclusion(fact: str, fix: Fix | None = None, danger: str = "") -> Problem:
    """A note that rows were left out, or a warning if there is a `danger` to add."""
    return Problem("warning", f"{fact} {danger}", fix, fact) if danger else Problem("note", fact, fix, fact)


def listed(words: Iterable[str], most: int = 5) -> str:
    """`a, b and c`, ending in `and 4 more` past `most`."""
    shown = list(words)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(names: Iterable[str], most: int = 5) -> str:
    return listed((f'"{name}"' for name in names), most)


def counted(count: int, noun: str) -> str:
    """`1 row` or `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
