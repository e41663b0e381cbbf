"""Words as one line that a shell passes on unchanged."""

import re
from collections.abc import Sequence

from resample_gui.core.problems import InputError

# PowerShell hands on what follows this word as it stands. Command Prompt passes the word itself, which is ignored.
VERBATIM = "--%"
_PLAIN = re.compile(r"[\w.:/\\=+-]+", re.ASCII)
# What PowerShell reads in its own way even between double quotes.
_OWN_TO_POWERSHELL = re.compile(r'["$`%“”„]|\\$|^$')


def windows_line(program: str, words: Sequence[str]) -> str:
    """For both Command Prompt and PowerShell, since there is no knowing which it will be pasted into."""
    text = " ".join(words)
    if re.search(r"[\r\n]", text):
        raise _cannot("a line break")
    # PowerShell counts a curly quote as a quote and Command Prompt does not, so one of them would obey the | or &.
    if re.search("[“”„]", text) and re.search("[|&]", text):
        raise _cannot("both a curly quote and | or &")
    verbatim = [VERBATIM] if any(map(_OWN_TO_POWERSHELL.search, words)) else []
    return " ".join([program, *verbatim, *map(_quoted, words)])


def _cannot(what: str) -> InputError:
    return InputError(
        f"This analysis holds {what}, which a Windows command cannot carry. "
        "Export the analysis settings instead, and give that file to resample-cli run."
    )


def _quoted(word: str) -> str:
    # Both shells expand %NAME% between quotes. Here the name would include quotes, and no variable's does.
    return word if _PLAIN.fullmatch(word) else "%".join(map(_in_quotes, word.split("%")))


def _in_quotes(text: str) -> str:
    """A quote is doubled, because after the usual \\" Command Prompt would obey the next > or &."""
    doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""')
    return f'"{doubled}"'
