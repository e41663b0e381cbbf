"""What a column's name says that it holds."""

from functools import lru_cache

_INDIVIDUALS = {
    *("id", "subject", "subj", "patient", "participant", "person", "respondent", "donor", "pupil", "customer", "user"),
    *("animal", "mouse", "rat", "pig", "dog", "fish", "bird", "chick", "cow", "monkey", "household", "cluster"),
}
_PLACES = {
    *("cage", "litter", "dam", "tank", "pen", "nest", "colony", "herd", "flock", "farm", "family", "pair", "plant"),
    *("plate", "dish", "slide", "batch", "run", "block", "plot", "replicate", "experiment", "session", "tree"),
    *("site", "centre", "center", "clinic", "hospital", "ward", "lab", "school", "classroom", "teacher", "village"),
    *("store", "team", "firm", "company", "rater", "observer"),
}
_TIMES = {
    *("time", "t", "date", "datetime", "timestamp", "year", "yr", "quarter", "month", "week", "day", "hour", "minute"),
    *("second", "period", "step"),
}
_COUNTERS = {"row", "index", "obs", "observation", "record", "serial", "no", "nr", "number", "unnamed", "rownames"}
_NUMBERING = ("no", "nr", "num", "number", "code", "name")


@lru_cache(maxsize=100_000)
def _words(name: str) -> list[str]:
    """In lower case, with those of PatientID apart, and without a last one that only says it is a number."""
    spaced = "".join(
        f" {letter}" if letter.isupper() and before.islower() else letter for before, letter in zip(f" {name}", name)
    )
    words = "".join(letter if letter.isalpha() else " " for letter in spaced).casefold().split()
    while len(words) > 1 and words[-1] in _NUMBERING:
        words.pop()
    return words


def _ends_in(name: str, kinds: set[str]) -> bool:
    last = words[-1] if (words := _words(name)) else ""
    return last in kinds or last.removesuffix("id") in kinds or last.removesuffix("s") in kinds


def names_individuals(name: str) -> bool:
    return _ends_in(name, _INDIVIDUALS)


def names_places(name: str) -> bool:
    """Such as a cage or a site, whose rows may or may not be more alike than others."""
    return _ends_in(name, _PLACES)


def names_times(name: str) -> bool:
    return any({word, word.removesuffix("s")} & _TIMES for word in _words(name))


def names_a_counter(name: str) -> bool:
    return not _words(name) or _ends_in(name, _COUNTERS)
