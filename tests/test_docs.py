"""The manual's examples run, and its links lead somewhere."""

import json
import re
import runpy
import shlex
import shutil

import pytest
from analyses import EXAMPLES

import resample_gui
from resample_gui.cli import main
from resample_gui.files.assets import MANUAL
from resample_gui.gui.dialogs.manual import PAGES, Manual

TEXTS = {path: path.read_text(encoding="utf-8") for path in [MANUAL.parent / "README.md", *sorted(MANUAL.glob("*.md"))]}
BLOCKS = [
    block for text in TEXTS.values() for block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
]
COMMANDS = [
    line for _, block in BLOCKS for line in block.replace("\\\n", " ").splitlines() if line.startswith("resample-cli")
]


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_runs(examples, command, capsys):
    assert main(shlex.split(command, comments=True)[1:]) == 0
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    "code",
    [block for kind, block in BLOCKS if kind == "python" and "scheduler" not in block and "# core/" not in block],
    ids=lambda _: "",
)
def test_python_runs(examples, tmp_path, code, capsys):
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    runpy.run_path(str(tmp_path / "example.py"))
    assert bool(capsys.readouterr().out) == ("print(" in code)


@pytest.mark.parametrize(
    "text", [block for kind, block in BLOCKS if kind == "json" and '"method"' in block], ids=lambda _: ""
)
def test_an_analysis_runs(examples, text):
    assert resample_gui.run(json.loads(text)).complete


@pytest.mark.parametrize("path", TEXTS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, _, section in (link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]+)\)", TEXTS[path])):
        page = (path.parent / (target or path.name)).resolve()
        assert page.exists()
        assert not section or f"# {section.replace('-', ' ')}\n" in TEXTS[page].lower().replace("-", " ")


def test_help_shows_every_page(qtbot):
    assert sorted(PAGES) == sorted(path.stem for path in MANUAL.glob("*.md"))
    qtbot.addWidget(manual := Manual(None))
    for row in range(len(PAGES)):
        manual.contents.setCurrentRow(row)
        assert manual.page.toPlainText().startswith(manual.contents.item(row).text())
