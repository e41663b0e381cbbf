"""Which class counts as a find, when the user has not said."""

import re
from collections.abc import Sequence

POSITIVE_DEFAULT = "by default the one whose name says so, such as yes or case, or else the last in sorted order"

_FINDS = frozenset(
    {
        *("yes", "true", "positive", "pos", "+", "present", "detected", "event", "success", "pass", "passed"),
        *("case", "cases", "patient", "patients", "disease", "diseased", "sick", "ill", "affected", "infected"),
        *("abnormal", "malignant", "cancer", "tumor", "tumour", "relapse", "relapsed", "recurrence", "responder"),
        *("died", "dead", "death", "deceased", "fatal", "expired"),
        *("fraud", "spam", "default", "defaulted", "churn", "churned", "defect", "defective"),
        *("ja", "oui", "si", "sí", "sim", "wahr", "vrai"),
    }
)
_NO_FINDS = frozenset(
    {
        *("no", "false", "negative", "neg", "-", "absent", "none", "undetected", "nein", "non"),
        *("control", "controls", "ctrl", "healthy", "normal", "benign", "unaffected", "uninfected"),
        *("alive", "living", "lived", "survived", "survivor", "censored"),
    }
)
_NEGATED = re.compile(r"(no|not|non|without)[\s_-]+\w")


def _says(level: str) -> int:
    """1 if the name says that this is a find, −1 if it says the opposite, and 0 if it says neither."""
    name = level.strip().casefold()
    if name in _FINDS:
        return 1
    if name in _NO_FINDS or _NEGATED.match(name):
        return -1
    words = set(re.findall(r"[^\W\d_]+", name))
    if words & _NO_FINDS:
        return -1
    return 1 if words & _FINDS else 0


def positive_level(levels: Sequence[str]) -> int:
    """The position of the level whose name says that it is the find, or else of the last."""
    verdicts, last = [_says(level) for level in levels], len(levels) - 1
    if len(levels) == 2:
        return 0 if verdicts[0] > verdicts[1] else last
    finds = [position for position, verdict in enumerate(verdicts) if verdict > 0]
    return finds[0] if len(finds) == 1 else last
