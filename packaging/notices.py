"""notices.py FOLDER FILE gathers the licences of what a bundle holds. Run it in the environment that built it."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

PREFACE = """Resample includes the software and data below, each under its own licence.

Qt and Qt for Python (PySide6, Shiboken6) are used under the GNU Lesser General Public License, version 3. They are
unmodified shared libraries in the folder PySide6, which you may replace with your own build of the same series. Their
source is published by the Qt Project at download.qt.io.
"""
_LICENCE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)[^/]*$|\.dist-info/licenses/", re.IGNORECASE)
_COMMON = Path("/usr/share/common-licenses")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _libraries(contents: Path) -> Iterator[tuple[str, str]]:
    owners = metadata.packages_distributions()
    # The programs that start the bundle are PyInstaller's.
    names = {
        "pyinstaller",
        *(name for path in contents.iterdir() for name in owners.get(path.name.partition(".")[0], ())),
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


def _system_libraries(contents: Path) -> Iterator[tuple[str, str]]:
    """Those that were copied from a Debian system, by their packages."""
    if shutil.which("dpkg-query"):
        patterns = [f"*-linux-gnu/{path.name}" for path in contents.glob("lib*.so*") if not path.is_symlink()]
        found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
        for package in sorted({line.partition(":")[0] for line in found.splitlines()}):
            if (path := Path("/usr/share/doc", package, "copyright")).exists():
                yield package, _text(path)


def notices(folder: Path) -> Iterator[tuple[str, str]]:
    contents = folder / "_internal"
    yield "The example data", _text(contents / "resample_gui" / "assets" / "examples" / "NOTICE.md")
    for home in (sysconfig.get_path("stdlib"), sys.base_prefix):
        yield from (("Python", _text(path)) for path in Path(home).glob("LICENSE.txt"))
    yield from _libraries(contents)
    yield from _system_libraries(contents)
    yield from (
        (name, _text(_COMMON / name)) for name in ("LGPL-3", "GPL-3", "Apache-2.0") if (_COMMON / name).exists()
    )


if __name__ == "__main__":
    sections = (f"{'=' * 79}\n{title}\n{'=' * 79}\n{text}\n" for title, text in notices(Path(sys.argv[1])))
    Path(sys.argv[2]).write_text("\n".join([PREFACE, *sections]), encoding="utf-8")
