# PyInstaller's specification for Linux, Windows and macOS. packaging/build.py runs it.
import re
import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from resample_gui import __version__

ICON = str(Path(workpath).parent / "icon.png")
CHARDET_RUNTIME = [file.name.partition(".")[0] for file in metadata.files("chardet") if "__mypyc" in file.name]

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in "Network Qml Quick QuickWidgets Sql Test Xml DBus Designer Help Concurrent".split()),
    *"tkinter sqlite3 readline curses setuptools pkg_resources pytest IPython matplotlib PIL pygments".split(),
    *"pyqtgraph.opengl pyqtgraph.examples pyqtgraph.jupyter dask.array dask.dataframe distributed.dashboard".split(),
]
UNUSED_FILES = re.compile(
    r"Qt6?(Qml|Quick|Network|Pdf|VirtualKeyboard|EglF|Test)|opengl32sw"
    r"|/(translations|tls|networkinformation|egldeviceintegrations|generic)/"
    r"|q(gtk3|eglfs|linuxfb|minimal|minimalegl|vnc|vkkhrdisplay|gif|icns|jpeg|tga|tiff|wbmp|webp|pdf|tuiotouchplugin)\."
    r"|sklearn/datasets/(data|descr|images)/|pyqtgraph/(icons/peegee|colors/maps)/|\.(pyi|pyx|pxd|tp|c|cpp|h|hpp)$"
)
# Libraries of the Linux desktop, which must match its drivers and its font settings.
OF_THE_SYSTEM = ("/lib/", "/usr/lib/")
KEPT_FROM_THE_SYSTEM = re.compile(r"lib(python|xcb-(cursor|icccm|image|keysyms|render-util|util)|ffi|ssl|crypto|bz2|lzma|uuid|expat)")


def wanted(entry):
    name, source = Path(entry[0]).as_posix(), entry[1]
    of_the_system = sys.platform == "linux" and source.startswith(OF_THE_SYSTEM) and "python" not in source
    return not UNUSED_FILES.search(name) and (not of_the_system or KEPT_FROM_THE_SYSTEM.match(name))


analysis = Analysis(
    [str(Path(SPECPATH, "launch.py"))],
    datas=[*collect_data_files("resample_gui"), *collect_data_files("chardet", includes=["**/*.bin"]), *collect_data_files("dask"), *collect_data_files("distributed", includes=["*.yaml"])],
    # These libraries import parts of themselves from compiled code, where PyInstaller cannot look.
    hiddenimports=[*(name for package in ("resample_gui", "chardet", "pyreadstat") for name in collect_submodules(package)), *CHARDET_RUNTIME],
    excludes=UNUSED_MODULES,
    # numba finds its cache by the source file. Without one it goes by the working directory, and compiles in each.
    module_collection_mode={"resample_gui": "py"},
    # Modules as plain files are shared by the two programs, where an archive would be copied into each.
    noarchive=True,
)
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=None if sys.platform == "linux" else ICON)
    for name, console in (("resample-gui", False), ("resample-cli", True))
]
folder = COLLECT(*programs, list(filter(wanted, analysis.binaries)), list(filter(wanted, analysis.datas)), name="resample")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Resample.app",
        icon=ICON,
        bundle_identifier="app.resample.Resample",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "resample-gui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Table",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": ["public.comma-separated-values-text", "public.tab-separated-values-text"],
                }
            ],
        },
    )
