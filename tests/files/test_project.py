"""Project files, from the command line. The one in format2/ is never to be rewritten once its format is released."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from analyses import ANALYSES, EXAMPLES
from pypdf import PdfReader

import resample_gui
from resample_gui.cli import main
from resample_gui.files import project
from resample_gui.files.stored_report import restored, stored
from resample_gui.plot.images import Page, to_image
from resample_gui.report import build_report

KEPT = Path(__file__).with_name("format2")


@pytest.fixture
def cli(capsys):
    def call(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return capsys.readouterr()

    return call


@pytest.fixture
def files(tmp_path):
    for name in ("leave-one-out", "jackknife", "difference"):
        (tmp_path / f"{name}.json").write_text(json.dumps(ANALYSES[name]))
    return [tmp_path / f"{name}.json" for name in ("leave-one-out", "jackknife")]


@pytest.fixture
def saved(cli, files, tmp_path):
    cli("run", *files, "--project", path := tmp_path / "work.resample")
    return path


def test_several_files_and_their_project_give_the_same_list(cli, files, saved):
    expected = [resample_gui.run(each).to_dict() for each in files]
    assert json.loads(cli("run", *files, "--json").out) == json.loads(cli("run", saved, "--json").out) == expected
    assert [each.numbers for each in project.read_project(saved, saved.parent).results] == expected


def test_a_project_holds_the_data_and_no_pickle(saved):
    with zipfile.ZipFile(saved) as archive:
        assert archive.read("data") == (EXAMPLES / "Auto.csv").read_bytes()
        assert {Path(name).suffix for name in archive.namelist()} == {"", ".json", ".f64"}


def test_analyses_of_two_tables_are_refused_as_a_project_before_they_run(cli, files, tmp_path):
    printed = cli("run", *files, tmp_path / "difference.json", "--project", tmp_path / "p.resample", status=2)
    assert "analysis 3 reads another file" in printed.err and not printed.out


@pytest.mark.parametrize("name", ANALYSES)
def test_a_stored_report_is_drawn_as_it_was(name, qapp):
    report = build_report(resample_gui.run(ANALYSES[name]))
    plain, numbers = stored(report)
    back = restored(json.loads(json.dumps(plain)), numbers)
    assert (back.headline, list(back.problems)) == (report.headline, list(report.problems))
    assert [to_image(chart, Page(dpi=40)) for chart in back.charts] == [
        to_image(chart, Page(dpi=40)) for chart in report.charts
    ]


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in change(members).items():
            archive.writestr(name, content)


def replacing(name, old, new):
    return lambda members: members | {name: members[name].replace(old, new)}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (replacing("project.json", b'"format": 2', b'"format": 3'), "newer version"),
        (replacing("project.json", b'"analyses"', b'"other"'), "damaged"),
        (replacing("data", b"chevrolet", b"ford"), "damaged"),
        (replacing("results/0.json", b'"is": "Line"', b'"is": "Popen"'), "damaged"),
        (lambda members: members | {"results/0.f64": b"12345678"}, "damaged"),
        (lambda members: {"data.csv": members["data"]}, "not a Resample project"),
    ],
)
def test_a_project_that_is_not_as_saved_is_refused(cli, saved, change, said):
    rewritten(saved, change)
    assert said in cli("run", saved, status=2).err


@pytest.mark.parametrize("seed", range(25))
def test_damage_anywhere_is_refused_or_harmless(saved, seed):
    before, random = project.read_project(saved, saved.parent), np.random.default_rng(seed)
    content = bytearray(saved.read_bytes())
    # Half of the damage falls on the zip's own directory, at its end.
    place = int(random.integers(len(content) - 400 if seed % 2 else 0, len(content)))
    content[place] ^= 1 << int(random.integers(8))
    saved.write_bytes(content[:place] if seed % 5 == 0 else content)
    with suppress(resample_gui.InputError):
        after = project.read_project(saved, saved.parent)
        assert (after.data, after.analyses) == (before.data, before.analyses)
        assert [each.numbers for each in after.results] == [each.numbers for each in before.results]


def test_a_project_that_unpacks_to_too_much_is_refused(cli, saved, monkeypatch):
    monkeypatch.setattr(project, "_MOST_DATA_BYTES", 1000)
    assert "the limit is" in cli("run", saved, status=2).err


def test_a_failed_write_leaves_the_old_project(saved):
    before, opened = saved.read_bytes(), project.read_project(saved, saved.parent / "copies")
    opened.data.path.unlink()
    with pytest.raises(resample_gui.InputError):
        project.write_project(opened, saved)
    assert saved.read_bytes() == before and not list(saved.parent.glob(".*"))


@pytest.mark.parametrize("output", ["--plot", "--table", "--report", "--project"])
def test_an_output_that_cannot_be_written_is_refused_before_the_run(cli, files, tmp_path, output, monkeypatch):
    monkeypatch.setattr(resample_gui.api, "stream", lambda *_: 1 / 0)
    name = {"--plot": "a.png", "--table": "a.csv", "--report": "a.pdf", "--project": "a.resample"}[output]
    (tmp_path / name).mkdir()
    assert "is a folder" in cli("run", files[0], output, tmp_path / name, status=2).err
    assert "does not exist" in cli("run", files[0], output, tmp_path / "nowhere" / name, status=2).err


def test_a_wrong_name_for_a_plot_costs_neither_the_result_nor_the_other_outputs(cli, files, tmp_path):
    printed = cli(
        "run",
        files[0],
        "--json",
        "--plot",
        tmp_path / "a.png",
        "--plot-name",
        "Fitt",
        "--table",
        tmp_path / "t.csv",
        status=2,
    )
    assert json.loads(printed.out)["complete"] and '"Fit"' in printed.err and (tmp_path / "t.csv").exists()


def test_the_pdf_report_has_numbered_pages_captions_and_no_bitmap(cli, saved, tmp_path):
    cli("run", saved, "--report", path := tmp_path / "report.pdf")
    pages = [page.extract_text() for page in PdfReader(path).pages]
    assert len(pages) > 1 and all(text.split()[0] == str(number) for number, text in enumerate(pages, 1))
    order = ["Predicting mpg", "Figure 1.", "Methods", "Table 1.", "2. Mean of mpg"]
    places = [" ".join(" ".join(pages).split()).index(words) for words in order]
    assert places == sorted(places) and b"/Subtype /Image" not in path.read_bytes()


def test_a_project_of_format_2_opens_whole_and_runs_to_the_same_numbers(cli, tmp_path, qapp):
    kept = project.read_project(KEPT / "penguins.resample", tmp_path)
    assert [(each.title, each.notes) for each in kept.analyses] == [("", ""), ("Mass by sex", "In grams."), ("", "")]
    assert (
        kept.recipe.reading.filter == ("year > 2007",)
        and kept.analyses[0].figures["Error curve"].y.text == "Squared error"
    )
    again = json.loads(cli("run", KEPT / "penguins.resample", "--json").out)
    for result, fresh in zip(kept.results, again, strict=True):
        for old, new in zip(result.numbers["results"], fresh["results"], strict=True):
            assert {name: new[name] for name in old} == pytest.approx(old)
        assert all(not to_image(chart, Page(dpi=40)).isNull() for chart in result.report.charts)
