"""Set up Resample on a machine that has only Python, then open it or test it.

python3 packaging/start.py [FILE]              open the app
python3 packaging/start.py test [ARGUMENTS]    run the tests; the arguments go to pytest
python3 packaging/start.py install [EXTRA...]  only set up, with extras such as test, lint or dask
"""

# So that an older Python gets as far as being told that it is too old.
from __future__ import annotations

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
STAMP = VENV / "resample-installed.txt"

QT_PACKAGES = ["libglib2.0-0", "libgl1", "libegl1", "libfontconfig1", "libxkbcommon0", "libdbus-1-3"]
FONT_PACKAGES = ["fonts-liberation"]
WINDOW_PACKAGES = ["libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0", "libxkbcommon-x11-0"]
# The tests look at exported files through renderers other than Qt's.
TEST_PACKAGES = ["librsvg2-bin", "poppler-utils"]


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Resample needs Python 3.11 or newer, and this is {sys.version.split()[0]}. Install a newer one.")
    command, rest = arguments[:1], arguments[1:]
    if command in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if command == ["install"]:
        set_up(rest, window=True)
        return 0
    if command == ["test"]:
        set_up(["test"], window=False)
        return subprocess.call([SCRIPTS / "python", "-m", "pytest", *rest], cwd=ROOT)
    set_up([], window=True)
    return subprocess.call([SCRIPTS / "resample-gui", *arguments])


def set_up(extras: Sequence[str], window: bool) -> None:
    has_python = shutil.which("python", path=SCRIPTS)
    has_pip = has_python and shutil.which("pip3", path=SCRIPTS)
    packages = QT_PACKAGES + (WINDOW_PACKAGES if window else [])
    if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        packages += FONT_PACKAGES
    if "test" in extras:
        packages += TEST_PACKAGES
    if not has_pip and importlib.util.find_spec("ensurepip") is None:
        packages.append(f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    install_debian_packages(packages)
    if not has_pip:
        say(f"Making a Python environment in {VENV}.")
        # An environment whose Python has gone, as after a system upgrade, cannot be repaired in place.
        options = [] if has_python else ["--clear"]
        run([sys.executable, "-m", "venv", *options, VENV], "Install Python's venv module, and check the folder.")
    install_project(extras)


def install_debian_packages(wanted: Sequence[str]) -> None:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    present = debian_packages()
    missing = [name for name in wanted if name not in present]
    if not missing:
        return
    root = os.geteuid() == 0
    remedy = f"Run this as root, then start again: apt-get update && apt-get install {' '.join(missing)}"
    say(f"Installing the system packages that Resample needs{'' if root else ', with sudo'}: {' '.join(missing)}")
    apt = [*([] if root else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    # One broken source, such as another program's, fails the update without harming the install.
    run([*apt, "update"], remedy, check=False)
    run([*apt, "install", "--yes", "--no-install-recommends", *missing], remedy)


def debian_packages() -> set[str]:
    """Those installed, and the names they provide: newer releases have libglib2.0-0 as libglib2.0-0t64."""
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.check_output(["dpkg-query", "--show", "--showformat", fields], text=True)
    rows = [line.replace(",", " ").split() for line in listing.splitlines()]
    return {name for status, *names in rows if status == "installed" for name in names}


def install_project(extras: Sequence[str]) -> None:
    """The stamp holds a digest of what decides the install, then the extras that are in place."""
    inputs = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    digest = hashlib.sha256(inputs).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.exists() else []
    if {digest, *extras} <= set(stamp):
        return
    extras = sorted({*extras, *stamp[1:]})
    say("Installing Resample and its libraries. The first time, this takes a few minutes.")
    project = f".[{','.join(extras)}]" if extras else "."
    pip: list[str | Path] = [SCRIPTS / "python", "-m", "pip", "install", "--disable-pip-version-check"]
    remedy = "Check the network and pip's message above. docs/installing.md names the oldest systems that will do."
    run([*pip, "--constraint", CONSTRAINTS, "--editable", project], remedy)
    STAMP.write_text(" ".join([digest, *extras]))


def run(command: Sequence[str | Path], remedy: str, check: bool = True) -> None:
    try:
        subprocess.run(command, cwd=ROOT, check=check)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"exit code {error.returncode}"
        sys.exit(f"Setting up stopped at `{' '.join(map(str, command))}` ({cause}).\n{remedy}")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
