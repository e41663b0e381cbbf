"""python3 packaging/build.py builds the bundle for this system in dist/, from a clean environment.

Linux gives a portable archive and a .deb, Windows a portable zip and an installer (with Inno Setup), and macOS a
disk image.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import start

PACKAGING = start.ROOT / "packaging"
BUILD, DIST = start.ROOT / "build", start.ROOT / "dist"
FOLDER = DIST / "resample"
NOTICES = BUILD / "THIRD-PARTY-NOTICES.txt"

DRAW_ICON = """
import sys
from PySide6.QtGui import QImageReader
from PySide6.QtCore import QSize
reader = QImageReader(sys.argv[1])
reader.setScaledSize(QSize(512, 512))
sys.exit(not reader.read().save(sys.argv[2]))
"""
DEPENDS = (
    "libstdc++6, zlib1g, libzstd1, libfreetype6, libx11-xcb1, libxkbcommon-x11-0, libxcb-xkb1, libxcb-glx0, "
    "libxcb-randr0, libxcb-render0, libxcb-shape0, libxcb-shm0, libxcb-sync1, libxcb-xfixes0, "
    "libwayland-client0, libwayland-cursor0, libwayland-egl1, fonts-liberation | fonts-liberation2"
)
CONTROL = """Package: resample
Version: {version}
Architecture: {architecture}
Maintainer: The Resample project <resample@example.invalid>
Installed-Size: {kibibytes}
Depends: {depends}
Section: science
Priority: optional
Description: cross-validation and the bootstrap, without code
 Open a table of data to see how well a model will predict new rows, and how
 sure an estimate is. Export the plots for a paper.
"""


def run(*command: str | Path) -> None:
    start.run(command, "See the message above.")


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=BUILD, text=True).strip()


def clean_python() -> Path:
    python = BUILD / "venv" / start.SCRIPTS.name / "python"
    run(sys.executable, "-m", "venv", BUILD / "venv")
    run(python, "-m", "pip", "install", "--quiet", "--constraint", start.CONSTRAINTS, ".[bundle]")
    return python


def freeze(python: Path) -> str:
    """Build the folder that every package is made from, and return the version."""
    output(python, "-c", DRAW_ICON, start.ROOT / "assets" / "icon.svg", BUILD / "icon.png")
    # From the build folder, so that what is frozen is the installed package and not the checkout.
    places = [f"--distpath={DIST}", f"--workpath={BUILD}"]
    output(python, "-m", "PyInstaller", "--log-level=WARN", *places, PACKAGING / "resample.spec")
    shutil.copy(NOTICES, FOLDER)
    return output(python, "-c", "import resample_gui; print(resample_gui.__version__)")


def size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())


def for_linux(version: str, portable: bool) -> None:
    # Only these are stripped: the others have no symbols, or were patched in a way that stripping breaks.
    run(
        "strip", "--strip-unneeded", *(path for name in ("libllvmlite.so", "libpython*") for path in FOLDER.rglob(name))
    )
    os.environ["XZ_OPT"] = "-T0"
    archive = DIST / f"resample-{version}-linux-{platform.machine()}.tar.xz"
    run("tar", "--create", "--xz", "--owner=0", "--group=0", "--file", archive, "--directory", DIST, FOLDER.name)
    if not portable and shutil.which("dpkg-deb"):
        build_deb(version)


def build_deb(version: str) -> None:
    root, architecture = BUILD / "deb", output("dpkg", "--print-architecture")
    shutil.copytree(FOLDER, root / "usr/lib/resample", symlinks=True)
    for source, target in (
        (PACKAGING / "resample.desktop", "usr/share/applications/resample.desktop"),
        (PACKAGING / "resample.xml", "usr/share/mime/packages/resample.xml"),
        (start.ROOT / "assets" / "icon.svg", "usr/share/icons/hicolor/scalable/apps/resample.svg"),
        (BUILD / "icon.png", "usr/share/icons/hicolor/512x512/apps/resample.png"),
        (NOTICES, "usr/share/doc/resample/copyright"),
    ):
        (root / target).parent.mkdir(parents=True)
        shutil.copy(source, root / target)
    for folder in ("usr/bin", "DEBIAN"):
        (root / folder).mkdir()
    for program in ("resample-gui", "resample-cli"):
        (root / "usr/bin" / program).symlink_to(f"../lib/resample/{program}")
    # The bundle holds a Python that was built against this system's C library.
    depends = ", ".join([f"libc6 (>= {platform.libc_ver()[1]})", *start.QT_PACKAGES, DEPENDS])
    fields = {"version": version, "architecture": architecture, "kibibytes": size(root) // 1024, "depends": depends}
    (root / "DEBIAN/control").write_text(CONTROL.format(**fields))
    run("chmod", "-R", "u=rwX,go=rX", root)
    run("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, DIST / f"resample_{version}_{architecture}.deb")


def for_windows(version: str, portable: bool) -> None:
    shutil.make_archive(str(DIST / f"resample-{version}-windows-portable"), "zip", DIST, FOLDER.name)
    if not portable:
        compiler = shutil.which("iscc") or os.path.expandvars(r"%ProgramFiles(x86)%\Inno Setup 6\ISCC.exe")
        start.run([compiler, f"/DVersion={version}", PACKAGING / "resample.iss"], "Install Inno Setup 6.")


def for_macos(version: str, portable: bool) -> None:
    disk = BUILD / "disk"
    shutil.copytree(DIST / "Resample.app", disk / "Resample.app", symlinks=True)
    shutil.copy(NOTICES, disk)
    (disk / "Applications").symlink_to("/Applications")
    image = DIST / f"resample-{version}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-volname", "Resample", "-srcfolder", disk, "-format", "ULMO", image)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--portable", action="store_true", help="Leave out the .deb or the Windows installer.")
    parser.add_argument("--installed", action="store_true", help="Freeze the Resample that this Python already has.")
    options = parser.parse_args()
    start.install_debian_packages([*start.QT_PACKAGES, *start.WINDOW_PACKAGES, "binutils", "xz-utils"])
    for folder in (BUILD, DIST):
        shutil.rmtree(folder, ignore_errors=True)
    BUILD.mkdir(exist_ok=True)
    version = freeze(Path(sys.executable) if options.installed else clean_python())
    {"win32": for_windows, "darwin": for_macos}.get(sys.platform, for_linux)(version, options.portable)
    print(f"Installed: {size(FOLDER) / 2**20:.0f} MiB")
    for package in sorted(path for path in DIST.iterdir() if path.is_file()):
        print(f"{package.name}: {package.stat().st_size / 1e6:.0f} MB")
