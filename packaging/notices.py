"""Gathers the licences of what a bundle holds. resample.spec calls it."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from resample_gui.files.assets import ASSETS

PREFACE = """Resample includes the software and data below, each under its own licence.

Qt and Qt for Python (PySide6, Shiboken6) are used under the GNU Lesser General Public License, version 3. They are
unmodified shared libraries in the folder PySide6, which you may replace with your own build of the same series. Their
source is published by the Qt Project at download.qt.io. Portions of this software are copyright © The FreeType
Project (www.freetype.org). All rights reserved.
"""
_LICENCE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)[^/]*$|\.dist-info/licenses/", re.IGNORECASE)
# Qt's wheels come without their own licence, and without those of the libraries that are built into them.
_OF_QT = Path(__file__).with_name("licences")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _libraries(contents: Sequence[Path]) -> Iterator[tuple[str, str]]:
    owners = metadata.packages_distributions()
    # The programs that start the bundle are PyInstaller's.
    names = {
        "pyinstaller",
        *(name for path in contents for name in owners.get(path.parts[0].partition(".")[0], ())),
    }
    for name in sorted(names - {"resample-gui"}, key=str.lower):
        library = metadata.distribution(name)
        texts = [
            _text(Path(file.locate()))
            for file in library.files or ()
            if _LICENCE.search(str(file)) and file.suffix not in (".py", ".pyc")
        ]
        stated = library.metadata.get_all("License-Expression") or library.metadata.get_all("License") or []
        yield f"{name} {library.version}", "\n\n".join(texts or stated)


def _system_libraries(contents: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """Those that were copied from a Debian system, by their packages."""
    if shutil.which("dpkg-query"):
        patterns = [f"*-linux-gnu/{path.name}" for path in contents if re.match(r"lib[^/]*\.so", str(path))]
        found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
        for package in sorted({line.partition(":")[0] for line in found.splitlines()}):
            if (path := Path("/usr/share/doc", package, "copyright")).exists():
                yield package, _text(path)


def _sections(contents: Sequence[Path]) -> Iterator[tuple[str, str]]:
    yield "The example data", _text(ASSETS / "examples" / "NOTICE.md")
    for home in (sysconfig.get_path("stdlib"), sys.base_prefix):
        yield from (("Python", _text(path)) for path in Path(home).glob("LICENSE*.txt"))
    yield from _libraries(contents)
    yield from _system_libraries(contents)
    yield from ((f"For Qt: {path.stem}", _text(path)) for path in sorted(_OF_QT.iterdir()))


def notices(contents: Sequence[Path]) -> str:
    """`contents` are the bundle's files, by their places inside it."""
    return "\n".join([PREFACE, *(f"{'=' * 79}\n{title}\n{'=' * 79}\n{text}\n" for title, text in _sections(contents))])
