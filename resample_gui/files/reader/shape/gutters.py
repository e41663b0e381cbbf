"""Finds the blank strips that part the columns of a table in fixed widths."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from resample_gui.files.reader.cells.classes import Row, is_comment, is_prose, is_ruler

NEARLY_AS_LONG = 0.9


def gutters(lines: Sequence[str]) -> list[int]:
    """The positions at which the columns of a table in fixed widths are parted."""
    paragraph = max(re.split(r"\n\s*\n", "\n".join(lines)), key=len).split("\n")
    table = [line for line in paragraph if line.strip() and not is_ruler([line]) and not is_comment([line])]
    # Titles and notes have no wide gaps, and would cover those of the table.
    gapped = [index for index, line in enumerate(table) if "  " in line.rstrip()]
    if len(gapped) < 2:
        return []
    start = gapped[0]
    if start and not is_prose(table[start - 1]) and len(table[start - 1]) >= NEARLY_AS_LONG * len(table[start]):
        start -= 1
    table = table[start : gapped[-1] + 1]
    width = max(map(len, table))
    ink = np.array([line.ljust(width) for line in table]).view(np.uint32).reshape(len(table), width) != ord(" ")
    edges = np.flatnonzero(np.diff(np.concatenate([[0], ink.any(axis=0), [0]])))
    spans = list(zip(edges[::2].tolist(), edges[1::2].tolist()))
    # A single space parts columns only if both sides have a name and values. Otherwise it lies between two words.
    whole = [ink[0, start:end].any() and ink[1:, start:end].any() for start, end in spans]
    return [
        end for ((_, end), (start, _)), sides in zip(pairwise(spans), pairwise(whole)) if start - end > 1 or all(sides)
    ]


def cut_at(cuts: list[int], line: str) -> Row:
    # A value wider than any in the first lines moves the cut on to the next space, and so is never split.
    places = [cut if line[cut : cut + 1] in " " else _nearest_space(line, cut) for cut in cuts]
    return [line[start:end].strip() for start, end in pairwise([0, *places, len(line)])]


def _nearest_space(line: str, place: int) -> int:
    before, after = line.rfind(" ", 0, place), (line + " ").find(" ", place)
    return before if before >= 0 and place - before <= after - place else after
