"""What was made of each column, and the messages that several columns share."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from resample_gui.core.data.table import Column
from resample_gui.core.problems import Fix, Problem, counted, listed, note, quoted, warning
from resample_gui.core.spec.reading import Reading, doubt

_BELOW_LIMIT = {
    "half": "were read as half the limit, since leaving them out would raise the mean",
    "limit": "were read as the limit",
    "zero": "were read as zero",
    "missing": "became missing, which raises the mean",
}


@dataclass(slots=True)
class Finding:
    column: Column
    problems: Sequence[Problem] = ()
    # Words that were read as missing, and ways of writing values that were understood.
    markers: Set[str] = frozenset()
    spellings: Sequence[str] = ()
    # Numbers that were kept, but may mean missing.
    codes: tuple[str, ...] = ()
    # How many cells are below a limit, and one of them.
    below: tuple[int, str] | None = None
    # The first few rows that hold a word in place of a value, with that word.
    words: Sequence[tuple[int, str]] = ()


def told_findings(findings: list[Finding], reading: Reading) -> list[Problem]:
    """One message for each marker, spelling or code, however many columns have it."""
    return [
        *_rows_of_words(findings, reading),
        *_spellings(findings),
        *_markers([finding for finding in findings if finding.markers]),
        *(problem for finding in findings for problem in finding.problems),
        *_codes(findings, reading),
        *_below_limits(findings, reading),
    ]


def _names(findings: list[Finding]) -> str:
    return quoted(finding.column.name for finding in findings)


def _spellings(findings: list[Finding]) -> Iterator[Problem]:
    ways: dict[str, list[Finding]] = {}
    for finding in findings:
        for spelling in finding.spellings:
            ways.setdefault(spelling, []).append(finding)
    for way, some in ways.items():
        yield note(f"{_names(some)} {'has' if len(some) == 1 else 'have'} {way}.")


def _markers(marked: list[Finding]) -> Iterator[Problem]:
    if markers := sorted({marker for finding in marked for marker in finding.markers}):
        yield note(
            f"In {_names(marked)}, {quoted(markers, 12)} {'was' if len(markers) == 1 else 'were'} read as missing."
        )


def _codes(findings: list[Finding], reading: Reading) -> Iterator[Problem]:
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        if finding.codes:
            groups.setdefault(finding.codes, []).append(finding)
    for codes, some in groups.items():
        # The button names the columns, since 99 may be a true value in the others.
        names = [finding.column.name for finding in some]
        chosen = {name: ", ".join(filter(None, [reading.missing_codes.get(name), *codes])) for name in names}
        yield warning(
            f"In {_names(some)}, {listed(codes)} {'lies' if len(codes) == 1 else 'lie'} far from the other values and "
            f"may mean missing. {'It was' if len(codes) == 1 else 'They were'} kept.",
            Fix(f"Read {listed(codes)} as missing", {"reading": {"missing_codes": chosen}}),
        )


def _below_limits(findings: list[Finding], reading: Reading) -> Iterator[Problem]:
    if not (belows := [finding.below for finding in findings if finding.below]):
        return
    count, rule = sum(count for count, _ in belows), reading.below_limit
    fate = _BELOW_LIMIT[rule] if count > 1 else _BELOW_LIMIT[rule].replace("were", "was").replace("them", "it")
    message = (
        f"In {_names([finding for finding in findings if finding.below])}, {counted(count, 'value')} below a limit, "
        f'such as "{belows[0][1]}", {fate}.'
    )
    if rule == "half":
        fix = Fix("Read as the limit", {"reading": {"below_limit": "limit"}})
        yield warning(f"{message} The import settings offer other rules: the limit, zero or missing.", fix)
    else:
        yield note(message, Fix("Read as half the limit", {"reading": {"below_limit": "half"}}))


def _rows_of_words(findings: list[Finding], reading: Reading) -> Iterator[Problem]:
    """Different words across most columns of values are the mark of a second header."""
    rows = Counter(row for finding in findings for row, _ in set(finding.words))
    if not rows or reading.range or reading.keep_rows:
        return
    valued = sum(finding.column.kind != "category" for finding in findings)
    for row in sorted(row for row, count in rows.items() if count > max(1, valued / 2)):
        words = list(dict.fromkeys(word for finding in findings for at, word in finding.words if at == row))
        if len(words) > 1:
            yield doubt(
                f"Row {row + 1:,} of the table has words where the others have values ({quoted(words, 3)}), and may be "
                "a header. If so, mark the range of the table and its header rows."
            )
            return
