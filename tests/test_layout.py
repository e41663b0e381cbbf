"""The source keeps to the layout and the plain style that docs/architecture.md describes."""

import ast
from collections import Counter
from pathlib import Path

import resample_gui

PACKAGE = Path(resample_gui.__file__).parent
TREES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def test_no_folder_has_more_than_twenty_files():
    assert max(Counter(path.parent for path in TREES).values()) <= 20


def test_no_public_class_shares_its_name():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def is_text(node):
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def is_trick(node):
    """Text of more than one character times anything, or a sequence times a truth value."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Mult):
        return False
    if is_text(node.left) and not (isinstance(node.left, ast.Constant) and len(node.left.value) == 1):
        return True
    truth = isinstance(node.right, ast.Compare | ast.BoolOp) or ast.unparse(node.right).startswith(("bool(", "not "))
    return truth and (is_text(node.left) or isinstance(node.left, ast.List | ast.Tuple))


def test_nothing_is_chosen_by_multiplying_it_by_a_truth_value():
    assert [
        f"{path.name}:{node.lineno}" for path, tree in TREES.items() for node in ast.walk(tree) if is_trick(node)
    ] == []
