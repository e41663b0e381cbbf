"""Opens a file, or the one table inside an archive, and names its format. Content decides, since extensions lie."""

import gzip
import io
import mmap
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from resample_gui.core.problems import InputError, quoted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.reader.records import Data

Format = Literal["text", "workbook", "arff", "sav", "por", "dta", "sas7bdat", "xport"]
MOST_BYTES = 4 * 10**9
MOST_UNPACKED_BYTES = 2 * 10**9
SAVE_AS = "Save the table as CSV or .xlsx, and open that."
_STEP = 1 << 22
# A larger stated size is the end of a file that was cut short, not a size.
_BEST_COMPRESSION = 1100
_SIGNATURE_BYTES = 1 << 17
_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"
_FORMATS: dict[bytes, Format] = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"\$FL[23]@": "sav",
    rb"(?s).{40}ASCII SPSS PORT FILE": "por",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\x00-\x08]": "dta",
    rb"\0{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xport",
    rb"(?i)(\xef\xbb\xbf)?(\s*+%[^\r\n]*+)*+\s*@relation\s": "arff",
}
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF document",
    rb"\x1f\x8b": "an archive inside an archive",
    rb"BZh\d1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"Rar!\x1a": "a RAR archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
    rb"PAR1\x15": "a Parquet file",
    rb"ARROW1\0|FEA1\0": "a Feather file",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"CDF[\x01\x02\x05]": "a NetCDF file",
    rb"\x93NUMPY": "a NumPy file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\0{12}\xc2\xea\x81\x63": "a SAS catalogue of labels",
    rb"SQLite format": "an SQLite database",
    rb"\0\x01\0\0Standard (Jet|ACE)": "an Access database",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "a picture",
    rb"(?s)\xd0\xcf\x11\xe0.{508}\xec\xa5": "a Word document",
    rb"\{\\rtf": "rich text",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)": "a web page",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype)": "XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[[^\]]*\]\s*,\s*\[': "JSON",
}
_OTHER_ZIPS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "a Numbers or Pages document",
    "xdata.json": "a jamovi file",
}
_WORKBOOK_PARTS = ("[Content_Types].xml", "content.xml")
_BESIDE_A_TABLE = re.compile(r"(.*/)?(readme|licen[cs]e|metadata|codebook)[^/]*|.*\.(pdf|md|html?|docx?|names)", re.I)


@dataclass(frozen=True)
class Source:
    """`file` can be read and rewound. `size` is 0 inside an archive, whose word is not taken for it."""

    path: Path
    file: Any
    size: int
    format: Format

    def start(self, count: int) -> bytes:
        self.file.seek(0)
        return bytes(self.file.read(count))

    def read(self) -> Data:
        self.file.seek(0)
        if not self.size:
            unpacked = bytearray()
            while more := self.file.read(_STEP):
                checkpoint()
                unpacked += more
                check_unpacked(self.path, len(unpacked))
            return unpacked
        # Memory in large pages fills five times as fast as a bytes object does.
        raw = mmap.mmap(-1, self.size, access=mmap.ACCESS_COPY)
        with suppress(AttributeError, OSError):
            raw.madvise(getattr(mmap, "MADV_HUGEPAGE"))  # noqa: B009
        for start in range(0, self.size, _STEP):
            checkpoint()
            self.file.readinto(memoryview(raw)[start : start + _STEP])
        return raw

    def seekable(self) -> Any:
        """For a library that jumps about in the file, which would unpack an archive again at each jump."""
        self.file.seek(0)
        return self.file if self.size else io.BytesIO(self.read())


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    try:
        if path.is_dir():
            raise InputError(f'"{path}" is a folder. Choose a data file inside it.', "data")
        if (size := path.stat().st_size) > MOST_BYTES:
            raise InputError(
                f'"{path.name}" is {size / 1e9:,.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB. '
                "Save the rows and columns that you need as a smaller file.",
                "data",
            )
        with path.open("rb") as outer, ExitStack() as stack:
            inner = _inside(path, outer)
            file = stack.enter_context(inner) if inner else outer
            file.seek(0)
            yield Source(path, file, 0 if inner else size, _format(path, file.read(_SIGNATURE_BYTES), bool(inner)))
    except FileNotFoundError:
        raise InputError(f'There is no file "{path}". Check its name and folder.', "data") from None
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(
            f'"{path.name}" is a damaged workbook or archive ({error}). Download or save it again.', "data"
        ) from None
    except OSError as error:
        raise InputError(
            f'"{path}" cannot be opened: {error.strerror}. Check that you may read it, and close it in other programs.',
            "data",
        ) from None


def check_unpacked(path: Path, size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise InputError(
            f'"{path.name}" unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB. '
            "Unpack it yourself, or save the rows and columns that you need as a smaller file.",
            "data",
        )


def _inside(path: Path, file: io.BufferedReader) -> Any:
    """The file that an archive holds, or None if this is no archive."""
    signature = file.read(4)
    if signature.startswith(_GZIP):
        # The last four bytes state the size, which refuses most oversized files before any is unpacked.
        file.seek(max(0, file.seek(0, io.SEEK_END) - 4))
        if MOST_UNPACKED_BYTES < (stated := int.from_bytes(file.read(), "little")) < _BEST_COMPRESSION * file.tell():
            check_unpacked(path, stated)
        file.seek(0)
        return gzip.GzipFile(fileobj=file)
    return _zipped(path, zipfile.ZipFile(file)) if signature == _ZIP else None


def _zipped(path: Path, archive: zipfile.ZipFile) -> Any:
    names = archive.namelist()
    for part, what in _OTHER_ZIPS.items():
        if part in names:
            raise _no_table(path, f"is {what}")
    if "mimetype" in names and b"spreadsheet" not in archive.open("mimetype").read(100):
        raise _no_table(path, "is a text document or a presentation")
    if any(part in names for part in _WORKBOOK_PARTS):
        return None
    files = [name for name in names if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")]
    tables = [name for name in files if not _BESIDE_A_TABLE.fullmatch(name)] or files
    if len(tables) != 1:
        held = f"{len(tables):,} files: {quoted(tables)}" if tables else "no files"
        raise InputError(f'"{path.name}" is a zip archive of {held}. Unpack it, and open the one you need.', "data")
    check_unpacked(path, archive.getinfo(tables[0]).file_size)
    try:
        return archive.open(tables[0])
    except RuntimeError:
        raise InputError(
            f'"{path.name}" has a password or an unusual compression. Unpack it, and open the table inside.', "data"
        ) from None


def _format(path: Path, start: bytes, packed: bool) -> Format:
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, start):
            raise _no_table(path, f"{'holds' if packed else 'is'} {what}")
    return next((name for signature, name in _FORMATS.items() if re.match(signature, start)), "text")


def _no_table(path: Path, what: str) -> InputError:
    way_out = "Unpack it, and open the table inside." if what.endswith("archive") else SAVE_AS
    return InputError(f'"{path.name}" {what}, which Resample does not read. {way_out}', "data")
