"""Follows the recipes of docs/architecture.md in a copy of the package, and tries them there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import resample_gui
from resample_gui.files.assets import ASSETS, MANUAL

RECIPES = re.findall(
    r"^```python\n# core/(\w+)/(\w+)\.py\n(.*?)^```",
    (MANUAL / "architecture.md").read_text(encoding="utf-8"),
    re.MULTILINE | re.DOTALL,
)
# Its fields have the names of an import choice, a role, a field of the splits, an output and another model's sweep.
AWKWARD = '''
from typing import Literal

import numpy as np
from pydantic import Field

from resample_gui.core.models.base import Model
from resample_gui.core.models.fits import Constant
from resample_gui.core.models.remarks import Message


class Awkward(Model):
    """Predict the sum of its settings."""

    label = "Awkward"
    kind: Literal["awkward"] = "awkward"
    missing: int = Field(1, title="Its missing", description="A number.")
    response: int = Field(2, title="Its response", description="A number.")
    folds: int = Field(3, title="Its folds", description="A number.")
    table: int = Field(4, title="Its table", description="A number.")
    depth: int = Field(5, title="Its depth", description="A number.")

    def fit(self, train, context):
        context.remark(Message("It never looked at {quoted}."), train.names)
        return Constant(np.array([self.missing + self.response + self.folds + self.table + self.depth], float))
'''


def test_each_recipe_takes_one_file_and_one_line(tmp_path):
    assert [folder for folder, _, _ in RECIPES] == ["models", "steps", "metrics", "statistics"]
    package = shutil.copytree(Path(resample_gui.__file__).parent, tmp_path / "resample_gui")
    for folder in (ASSETS, MANUAL):
        if not folder.is_relative_to(Path(resample_gui.__file__).parent):
            shutil.copytree(folder, tmp_path / folder.name)
    for folder, name, code in [*RECIPES, ("models", "awkward", AWKWARD)]:
        (package / "core" / folder / f"{name}.py").write_text(code, encoding="utf-8")
        listing = package / "core" / folder / "__init__.py"
        listing.write_text(listing.read_text().replace(",\n]\n", f',\n    "{name}",\n]\n', 1))
    trials = Path(__file__).parent / "gui" / "with_recipes.py"
    finished = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(trials)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
