"""Finds the models, steps, metrics or statistics in a package's files, so that a new file needs only one line."""

import importlib
import inspect
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def declared_in(package: str, files: Sequence[str], base: type[T], key: str = "kind") -> list[type[T]]:
    """The subclasses of `base` that these files define and that give their own `key`, in the order written."""
    found = []
    for file in files:
        module = importlib.import_module(f"{package}.{file}")
        for each in vars(module).values():
            defined_here = inspect.isclass(each) and issubclass(each, base) and each.__module__ == module.__name__
            if defined_here and (key in vars(each) or key in inspect.get_annotations(each)):
                found.append(each)
    return found
