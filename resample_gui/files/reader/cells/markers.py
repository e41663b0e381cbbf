"""The ways in which people write that a value is missing."""

import re

# These are how programs write a missing value, so reading them as missing is no news.
STANDARD = ("", "NA", "NaN", "nan")

_ANYWHERE = re.compile(
    r"|NA|NaN|nan|NaT|<NA>|NULL|null|\\N|\?+|\.+|…|[-–—−]+"
    r"|(?i:n/a|n\.\s?[adr]\.?|n/d|k\.\s?a\.|\(null\)|\(blank\)|#N/?A|#NV|#N/D|#DIV/[09]!|#[A-Z]+[!?]|Err:\d+)"
)
# Among labels these may be meant: sodium, North Dakota, no treatment.
_AMONG_VALUES = re.compile(
    r"na|nan|nd|nr|nc|null|none|nil|missing|unknown|blank|empty|no data|not (available|applicable|measured|recorded)"
    r"|[*_/:]+|#{2,}|: [a-z]{1,3}",
    re.IGNORECASE,
)
# These give the reason why there is no number. That is seldom chance, so they become missing with a warning.
NO_RESULT = re.compile(
    r"\.[a-z]|undet(ermined|ected|\.)?|no ?c[tq]|not? (detected|amp\w*)|over(flow)?|ovrflw|out of range|tntc|invalid",
    re.IGNORECASE,
)
BELOW_UNSTATED_LIMIT = re.compile(r"(< ?|below )(l?lo[dq]|m?dl|detection.*)|bdl|blq|bql|blo[dq]", re.IGNORECASE)
INFINITE = re.compile(r"[-+−]?(inf|infinity|∞)", re.IGNORECASE)


def is_missing_label(word: str) -> bool:
    return bool(_ANYWHERE.fullmatch(word))


def is_missing_value(word: str) -> bool:
    """Whether `word` means missing in a column of numbers or dates."""
    return is_missing_label(word) or bool(_AMONG_VALUES.fullmatch(word))
