"""A `.resample` file: a zip of the data file, every analysis of it, and their finished results."""

import json
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

import numpy as np
from pydantic import Field

from resample_gui.core.analysis import Analysis, as_analysis
from resample_gui.core.preparing.recipe import Preparations, Recipe
from resample_gui.core.problems import InputError
from resample_gui.core.spec.declaration import Declaration
from resample_gui.core.spec.reading import Reading
from resample_gui.core.version import FORMAT, __version__
from resample_gui.files.atomic import write_atomic
from resample_gui.files.data_copy import DataCopy, copy_from, copy_of_second, place_in, second_file_in, with_second_copy
from resample_gui.files.saved import relative_to
from resample_gui.files.stored_report import restored, stored
from resample_gui.report.content import Report
from resample_gui.report.figure_edits import FigureEdits

SUFFIX = ".resample"
MOST_ANALYSES = 200
_INDEX, _DATA = "project.json", "data"
_SECOND = "second/"
# Unpacked. The first is the largest data file that can be read.
_MOST_DATA_BYTES, _MOST_OTHER_BYTES = 4 * 10**9, 500 * 10**6
# Past this, packing the data would take longer than people will wait for Save.
_MOST_PACKED_BYTES = 50 * 10**6


class SavedAnalysis(Declaration):
    """`method` and `seed` are as the form held them, valid or not. `overlays` are positions among the analyses."""

    title: str = ""
    notes: str = ""
    seed: Any = 1
    method: dict[str, Any]
    roles: dict[str, Any] = Field(default_factory=dict)
    figures: dict[str, FigureEdits] = Field(default_factory=dict)
    overlays: tuple[int, ...] = ()
    along: str | None = None


class _Index(Declaration):
    format: int
    version: str
    source: str
    fingerprint: str = Field(pattern="^[0-9a-f]{64}$")
    reading: Reading
    prepare: Preparations = ()
    analyses: tuple[SavedAnalysis, ...] = Field(max_length=MOST_ANALYSES)
    current: int | None = None


@dataclass(frozen=True, eq=False)
class SavedResult:
    """`numbers` is what `--json` prints, and `steps` how many splits or resamples it took."""

    report: Report
    numbers: dict[str, Any]
    steps: int


@dataclass(frozen=True, eq=False)
class Project:
    """`results` has an entry for each analysis, which is None if that had not finished."""

    data: DataCopy
    recipe: Recipe
    analyses: Sequence[SavedAnalysis]
    results: Sequence[SavedResult | None]
    current: int | None = None


def write_project(project: Project, path: Path, with_data: bool = True) -> None:
    """Without its data, it can be read only into the folder that holds the copy."""
    if len(project.analyses) > MOST_ANALYSES:
        raise InputError(f"A project holds up to {MOST_ANALYSES} analyses. Divide these among several.")
    data = project.data
    copied = [with_second_copy(each.method, data.folder) for each in project.analyses]
    methods, seconds = [method for method, _ in copied], [second for _, second in copied]
    index = {
        "format": FORMAT,
        "version": __version__,
        "source": _relative(data.source, path),
        "fingerprint": data.fingerprint,
        "reading": project.recipe.reading.chosen,
        "prepare": project.recipe.plain_steps,
        "analyses": [
            each.model_dump(mode="json") | {"method": method} for each, method in zip(project.analyses, methods)
        ],
        "current": project.current,
    }

    def write(file: BinaryIO) -> None:
        packing = zipfile.ZIP_DEFLATED if data.path.stat().st_size < _MOST_PACKED_BYTES else zipfile.ZIP_STORED
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_INDEX, json.dumps(index, indent=1))
            for position, result in enumerate(project.results):
                if result is not None:
                    report, points = stored(result.report)
                    content = {"numbers": result.numbers, "steps": result.steps, "report": report}
                    archive.writestr(f"results/{position}.json", json.dumps(content))
                    archive.writestr(f"results/{position}.f64", points.astype("<f8").tobytes())
            if with_data:
                archive.write(data.path, _DATA, packing)
                for name, second in {each.fingerprint: each for each in seconds if each}.items():
                    archive.write(second.path, f"{_SECOND}{name}")

    write_atomic(path, write, protect=data.source)


def _relative(source: Path, project: Path) -> str:
    return relative_to(source.resolve(), project.resolve().parent)


def read_project(path: Path, folder: Path) -> Project:
    """The data file is unpacked into `folder`."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(archive, path)
            index = _index_of(json.loads(archive.read(_INDEX)), path)
            results = [_result(archive, position) for position in range(len(index.analyses))]
            data = _data(archive, index, path, folder)
            _unpack_seconds(archive, index, folder)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f'"{path.name}" is damaged, or is not a Resample project. Open an earlier copy, or the data file itself.'
        ) from error
    except OSError as error:
        raise InputError(f'Could not read "{path}": {error.strerror}. Check its name and folder.') from error
    return Project(data, Recipe(reading=index.reading, prepare=index.prepare), index.analyses, results, index.current)


def _check_size(archive: zipfile.ZipFile, path: Path) -> None:
    """A member is never unpacked past the size that it states."""
    data = sum(each.file_size for each in archive.infolist() if each.filename.startswith((_DATA, _SECOND)))
    other = sum(each.file_size for each in archive.infolist()) - data
    for size, most, what in ((data, _MOST_DATA_BYTES, "data"), (other, _MOST_OTHER_BYTES, "settings and results")):
        if size > most:
            raise InputError(
                f'"{path.name}" unpacks to {size / 1e9:,.1f} GB of {what}, and the limit is {most / 1e9:g} GB. '
                "Open the data file itself, or a part of it."
            )


def _index_of(content: Any, path: Path) -> _Index:
    if content["format"] > FORMAT:
        raise InputError(
            f'"{path.name}" is from a newer version of Resample. Its format is {content["format"]}, and this version '
            f"reads up to {FORMAT}. Update Resample to open it."
        )
    return _Index.model_validate(content)


def _result(archive: zipfile.ZipFile, position: int) -> SavedResult | None:
    if f"results/{position}.json" not in archive.namelist():
        return None
    content = json.loads(archive.read(f"results/{position}.json"))
    points = np.frombuffer(archive.read(f"results/{position}.f64"), "<f8").copy()
    return SavedResult(restored(content["report"], points), dict(content["numbers"]), int(content["steps"]))


def _data(archive: zipfile.ZipFile, index: _Index, path: Path, folder: Path) -> DataCopy:
    # A path from Windows has backslashes, which are no separator elsewhere.
    written = PureWindowsPath(index.source)
    if written.name in ("", ".."):
        raise ValueError("the data file has no name")
    source = Path(os.path.normpath(path.resolve().parent / written.as_posix()))
    if _DATA not in archive.namelist() and (kept := place_in(folder, index.fingerprint, source)).exists():
        return DataCopy(source, kept, index.fingerprint)
    with archive.open(_DATA) as file:
        data = copy_from(file, source, folder)
    if data.fingerprint != index.fingerprint:
        raise ValueError("the data are not those that were saved")
    return data


def _unpack_seconds(archive: zipfile.ZipFile, index: _Index, folder: Path) -> None:
    for splits in filter(None, (second_file_in(each.method) for each in index.analyses)):
        if (name := f"{_SECOND}{splits.fingerprint}") in archive.namelist():
            with archive.open(name) as file:
                if copy_from(file, Path(splits.name), folder).fingerprint != splits.fingerprint:
                    raise ValueError("a second file is not the one that was saved")


def analyses_of(project: Project) -> list[Analysis]:
    """Each as it can be run on the project's own copy of the data."""
    analyses = []
    for number, each in enumerate(project.analyses, 1):
        content = {"data": str(project.data.path), **dict(project.recipe), "seed": each.seed, "method": each.method}
        if (splits := second_file_in(each.method)) and (kept := copy_of_second(splits, project.data.folder)):
            content["method"] = each.method | {"splits": splits.model_copy(update={"data": str(kept.path)})}
        try:
            analyses.append(as_analysis(content))
        except InputError as error:
            raise InputError(f"Analysis {number} of the project cannot be run. {error}") from None
    return analyses
