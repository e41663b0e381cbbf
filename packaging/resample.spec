# PyInstaller's specification for Linux, Windows and macOS. packaging/build.py runs it.
import py_compile
import re
import sys
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from resample_gui import __version__

sys.path.append(SPECPATH)
from notices import notices

BUILD = Path(workpath).parent
ICON, NOTICES = str(BUILD / "icon.png"), BUILD / "THIRD-PARTY-NOTICES.txt"
PROJECT_TYPE = "app.resample.project"
# On some systems chardet's compiled code has a part with a random name, outside its package.
CHARDET_RUNTIME = [file.name.partition(".")[0] for file in metadata.files("chardet") if "__mypyc" in file.parts[0]]

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in "Network Qml Quick QuickWidgets Sql Test Xml DBus Designer Help Concurrent".split()),
    *"tkinter sqlite3 readline curses setuptools pkg_resources pytest IPython matplotlib PIL pygments".split(),
    *"pyqtgraph.opengl pyqtgraph.examples pyqtgraph.jupyter dask.array dask.dataframe distributed.dashboard".split(),
]
UNUSED_FILES = re.compile(
    r"Qt6?(Qml|Quick|Network|Pdf|VirtualKeyboard|EglF|Test)|opengl32sw"
    r"|/(translations|tls|networkinformation|egldeviceintegrations|generic)/"
    r"|q(gtk3|eglfs|linuxfb|minimal|minimalegl|vnc|vkkhrdisplay|gif|icns|jpeg|tga|tiff|wbmp|webp|pdf|tuiotouchplugin)\."
    r"|^(ucrtbase|api-ms-win-.*)\.dll$|\.nb[ic]$"
    r"|sklearn/datasets/(data|descr|images)/|pyqtgraph/(icons/peegee|colors/maps)/|\.(pyi|pyx|pxd|tp|c|cpp|h|hpp)$"
)
# Libraries of the Linux desktop, which must match its drivers and its font settings.
OF_THE_SYSTEM = ("/lib/", "/usr/lib/")
KEPT_FROM_THE_SYSTEM = re.compile(r"lib(python|xcb-(cursor|icccm|image|keysyms|render-util|util)|ffi|ssl|crypto|bz2|lzma|uuid|expat)")


def wanted(entry):
    name, source = Path(entry[0]).as_posix(), entry[1]
    of_the_system = sys.platform == "linux" and source.startswith(OF_THE_SYSTEM) and "python" not in source
    return not UNUSED_FILES.search(name) and (not of_the_system or KEPT_FROM_THE_SYSTEM.match(name))


def precompiled(entries):
    """An installed bundle is read-only, so our sources would otherwise be compiled at every start."""
    for name, source, _ in entries:
        if name.startswith("resample_gui") and name.endswith(".py"):
            cached, mode = cache_from_source(name), py_compile.PycInvalidationMode.UNCHECKED_HASH
            yield cached, py_compile.compile(source, str(BUILD / "compiled" / cached), name, True, invalidation_mode=mode), "DATA"


analysis = Analysis(
    [str(Path(SPECPATH, "launch.py"))],
    datas=[*collect_data_files("resample_gui"), *collect_data_files("chardet", includes=["**/*.bin"]), *collect_data_files("dask"), *collect_data_files("distributed", includes=["*.yaml"])],
    # Every module of these is taken: ours are loaded by name, and the others' from compiled code.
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
contents = list(filter(wanted, [*analysis.binaries, *analysis.datas]))
NOTICES.write_text(notices([Path(name) for name, _, _ in contents]), encoding="utf-8")
# Both go in here, because macOS's app is signed as it is made, and nothing may be added to it afterwards.
contents += [*precompiled(contents), (NOTICES.name, str(NOTICES), "DATA")]
folder = COLLECT(*programs, contents, name="resample")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Resample.app",
        icon=ICON,
        bundle_identifier="app.resample.Resample",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "resample-gui",
            "LSMinimumSystemVersion": "14.0",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT_TYPE,
                    "UTTypeDescription": "Resample project",
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["resample"]},
                }
            ],
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Resample project",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [PROJECT_TYPE],
                },
                {
                    "CFBundleTypeName": "Table",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": ["public.comma-separated-values-text", "public.tab-separated-values-text"],
                },
            ],
        },
    )
