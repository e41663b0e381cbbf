"""Makes a category of a column's words, merging those that are the same level typed differently."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.dtypes import StringDType

from resample_gui.core.arrays import Array, Ints
from resample_gui.core.data.table import Column
from resample_gui.core.problems import Fix, Problem, listed, note, quoted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.cells.markers import STANDARD, is_missing_label
from resample_gui.files.reader.cells.words import FULL_WIDTH, Cells, Words, visible

_GENOTYPE = re.compile(r"(?:([a-z])/?\1[ ;]?)+", re.IGNORECASE)
# A unit such as mM, or a generated code such as aB3xQ.
_CASED = re.compile(r"[mpµ][A-Z][a-z]?|(?=\S*[a-z]\d*[A-Z])(?=\S*\d|\S*[a-z][A-Z]\S*[a-z][A-Z])\S+")
# Beside these, NA is North America or Namibia.
_PLACES = {"EU", "EMEA", "APAC", "LATAM", "ZA", "AF", "OC"}
_UNTIDY = (b"  ", b" \0", b"\0 ", b"\t", b"\n")
_STEP = 50_000


def cleaned(word: str) -> str:
    return visible(word if word.isascii() else unicodedata.normalize("NFC", word))


def read_levels(name: str, cells: Cells, reading: Reading) -> tuple[Column, list[Problem]]:
    """`cells` holds only words."""
    respaced: dict[str, str] = {}
    words = np.concatenate([np.array(_tidy(piece, respaced), StringDType()) for piece in cells.texts])
    levels, codes = _sorted_distinct(words)
    del words
    counts = np.bincount(codes, cells.weights, len(levels))
    problems = []
    if merged := [f'"{old}"' for old, new in respaced.items() if new]:
        problems.append(note(f'In "{name}", stray spaces were taken out of {listed(merged, 3)}.'))
    target = np.arange(len(levels))
    markers = _markers(levels, name in reading.keep_markers)
    target[markers] = -1
    problems += _told_markers(name, [levels[code] for code in markers], levels, reading)
    if name not in reading.keep_case:
        problems += _merge_case(name, levels, counts, target, reading)
    kept = (target == np.arange(len(levels))) & (counts > 0)
    positions = np.append(np.cumsum(kept) - 1, -1).astype(np.int32)
    if not kept.all():
        levels = [level for level, keep in zip(levels, kept.tolist()) if keep]
    return Column(name, "category", cells.spread(positions[target][codes]), levels), problems


def labelled(numbers: Column, labels: Mapping[float, str], forced: bool) -> tuple[Column, list[Problem]]:
    """A category in the order of its codes. Labels on only some values, such as a scale's ends, leave it numbers."""
    codes = np.unique(numbers.values[numbers.present]).tolist()
    named = [code for code in codes if labels.get(code, "").strip()]
    if not named:
        return numbers, []
    if len(named) < len(codes) and not forced:
        shown = listed((f'{numbers.spell(code)} is "{labels[code]}"' for code in named), 3)
        fix = Fix("Read as a category", {"reading": {"kinds": {numbers.name: "category"}}})
        return numbers, [note(f'"{numbers.name}" was read as numbers, since only some have labels: {shown}.', fix)]
    levels = [cleaned(labels.get(code, "")) or numbers.spell(code) for code in codes]
    uses = Counter(levels)
    levels = [level if uses[level] == 1 else f"{level} ({numbers.spell(code)})" for level, code in zip(levels, codes)]
    return replace(numbers.as_category(), levels=levels), []


def _tidy(piece: Words, respaced: dict[str, str]) -> list[str]:
    checkpoint()
    words, packed = piece.unpack(), piece.packed
    if packed.isascii() and packed == packed.strip() and not any(gap in packed for gap in _UNTIDY):
        return words
    tidy = list(map(cleaned, words))
    plain = set(words)
    respaced.update((old, new) for old, new in zip(words, tidy) if old != new and new in plain and len(respaced) < 50)
    return tidy


def _sorted_distinct(words: Array) -> tuple[list[str], Ints]:
    """The distinct words in order, and each word's position among them. numpy sorts without stalling the window."""
    order = np.argsort(words, kind="stable")
    levels: list[str] = []
    codes = np.empty(len(words), np.int32)
    for start in range(0, len(words), _STEP):
        checkpoint()
        some = order[start : start + _STEP]
        run = words[some]
        new = np.concatenate([[not levels or run[0] != levels[-1]], run[1:] != run[:-1]])
        codes[some] = len(levels) - 1 + np.cumsum(new)
        levels += run[new].tolist()
    return levels, codes


def _markers(levels: list[str], keep: bool) -> list[int]:
    found = [code for code, level in enumerate(levels) if len(level) < 10 and is_missing_label(level)]
    if not found:
        return []
    meant = {"NA"} if not _PLACES.isdisjoint(levels[:1000]) else set()
    if any(level.startswith("+") and not level.strip("+") for level in levels[:1000]):
        meant |= {"-", "--", "---", "−", "–"}
    return [code for code in found if not levels[code] or not (keep or levels[code] in meant)]


def _told_markers(name: str, markers: list[str], levels: list[str], reading: Reading) -> list[Problem]:
    among_codes = all(len(level) == 2 and level.isupper() for level in levels if level not in markers)
    news = [marker for marker in markers if marker not in STANDARD or (marker == "NA" and among_codes)]
    if not news or len(markers) == len(levels):
        return []
    fix = Fix("Keep as levels", {"reading": {"keep_markers": [*reading.keep_markers, name]}})
    return [note(f'In "{name}", {quoted(news)} was read as missing.', fix)]


def _folded(level: str) -> str:
    return (level if level.isascii() else level.translate(FULL_WIDTH)).lower().removesuffix(".")


def _same_but_for_case(levels: list[str]) -> list[list[int]]:
    # Sorting hashes finds the few candidates without a second copy of a million labels.
    hashes = np.empty(len(levels), np.int64)
    for start in range(0, len(levels), _STEP):
        checkpoint()
        hashes[start : start + _STEP] = list(map(hash, map(_folded, levels[start : start + _STEP])))
    ordered = np.sort(hashes)
    groups: dict[str, list[int]] = {}
    for code in np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])).tolist():
        groups.setdefault(_folded(levels[code]), []).append(code)
    return list(groups.values())


def _merge_case(name: str, levels: list[str], counts: Array, target: Ints, reading: Reading) -> list[Problem]:
    """Points each level in `target` at its commonest spelling."""
    groups = [kept for group in _same_but_for_case(levels) if len(kept := [c for c in group if target[c] >= 0]) > 1]
    spellings = [levels[code] for group in groups for code in group]
    if all(map(_GENOTYPE.fullmatch, spellings)) or any(map(_CASED.fullmatch, spellings)):
        return []
    for group in groups:
        target[group] = max(group, key=lambda code: (counts[code], levels[code].istitle()))
    changes = [
        f'"{levels[code]}" as "{levels[target[code]]}"' for group in groups for code in group if target[code] != code
    ]
    fix = Fix("Keep them apart", {"reading": {"keep_case": [*reading.keep_case, name]}})
    return [
        note(
            f'In "{name}", levels that differ only by case or a final dot were merged, reading {listed(changes)}.', fix
        )
    ]
