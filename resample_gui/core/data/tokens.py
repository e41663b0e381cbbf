"""The words and signs of formulas and filters, which are quoted and spelt alike in both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<name>{_NAME})"""
    r"""|(?P<quoted>"(?:[^"]|"")*"|(?<!\w)'[^']*'|`[^`]*`|“[^”]*”)"""
    r"""|(?P<comparison>[=!<>]=|=[<>]|<>|[=<>≠≤≥])|(?P<sign>\*\*|&&|\|\||[-+*/^(),−×÷&|\[\]])"""
    r"""|(?P<other>[^\s()\[\],=!<>≠≤≥]+|\S))"""
)
_SAME = {"**": "^", "−": "-", "×": "*", "÷": "/", "&&": "&", "||": "|"}
_SAME |= {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}


class Token(NamedTuple):
    """`text` has its quotes taken off and its usual spelling. It was typed from `start` up to `stop`."""

    kind: str
    text: str
    start: int
    stop: int

    def is_word(self, *words: str) -> bool:
        return self.kind == "name" and self.text.lower() in words

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


def tokens_of(typed: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(typed.rstrip()):
        kind = match.lastgroup or ""
        text = _unquoted(match[kind]) if kind == "quoted" else _SAME.get(match[kind], match[kind])
        yield Token(kind, text, *match.span(kind))


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if text[0] == '"' else text[1:-1]


def spelt(column: str) -> str:
    """A column's name as a formula must have it."""
    return column if re.fullmatch(_NAME, column) else '"' + column.replace('"', '""') + '"'


def mentions(typed: str, name: str) -> bool:
    """Whether a formula or condition may use this column."""
    if name not in typed:
        return spelt(name) in typed
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", typed))
