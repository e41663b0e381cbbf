import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from plot.pictures import MARKS, chart_of, coloured
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from resample_gui.core.problems import InputError
from resample_gui.plot.images import Page, paint, render, to_image
from resample_gui.plot.theme import LIGHT
from resample_gui.report.chart import Axis, Line, Points, Texts

pytestmark = pytest.mark.usefixtures("qapp")

PAGE = Page(10.16, 7.62, dpi=150)
HOSTILE = '<b>a&b font-family="x"'
RENDERERS = {"svg": ["rsvg-convert", "-d", "150", "-p", "150"], "pdf": ["pdftoppm", "-r", "150", "-png", "-"]}
SHAPES = MARKS | {
    "ring": Points([5], [5], size=30, symbol="ring", colour="accent"),
    "distant dashes": Line([1, 5, 1e30], [1, 5, 3e30], width=4, dash="dashed", colour="accent"),
}


def through(command, content):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.run(command, input=content, capture_output=True, check=True).stdout


@pytest.mark.parametrize("format", RENDERERS)
@pytest.mark.parametrize("name", SHAPES)
def test_another_renderer_draws_the_vector_file_like_the_png(name, format):
    chart = chart_of(SHAPES[name])
    ours = coloured(QImage.fromData(render(chart, "png", PAGE)), LIGHT.accent)
    image = QImage.fromData(through(RENDERERS[format], render(chart, format, PAGE)))
    assert (image.width(), image.height()) == pytest.approx((600, 450), abs=1)
    assert image.pixelColor(1, 1).name() == "#ffffff"
    theirs = coloured(image, LIGHT.accent)[:450, :600]
    assert (ours & theirs).sum() > 0.6 * (ours | theirs).sum() > 0


@pytest.mark.parametrize("name", SHAPES)
def test_a_png_matches_the_screen(view, name):
    chart, page = chart_of(replace(SHAPES[name], label="Name")), Page(10.16, 7.62, dpi=208, font_size=9)
    view.resize(*page.pixels)
    view.set_magnification(2)
    view.show_chart(chart)
    for colour in (LIGHT.accent, LIGHT.ink):
        screen, file = coloured(view.grab().toImage(), colour), coloured(to_image(chart, page), colour)
        assert (screen & file).sum() > 0.6 * (screen | file).sum() > 0


def test_an_svg_of_many_points_stays_small():
    values = np.linspace(1, 9, 3000)
    assert len(render(chart_of(Points(values, values)), "svg")) < 300_000


def test_every_text_of_an_svg_has_the_charts_font():
    chart = chart_of(Texts([5], [5], ["note"]), Line([1], [1], label="line"))
    found = ElementTree.fromstring(render(chart, "svg")).iterfind(".//{*}text")
    fonts = {text.text: (text.get("font-size"), text.get("font-weight")) for text in found}
    assert fonts.pop("A title") == ("14", "700")
    assert set(fonts.values()) == {("13", "400")} and {"note", "line", "across", "up", "10"} <= set(fonts)


def test_a_png_records_its_size_and_resolution():
    image = QImage.fromData(render(chart_of(), "png", Page(2.54 * 4, 2.54 * 3)))
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (1200, 900, 300)


def test_an_svg_has_its_size_and_real_text_of_the_chosen_height():
    chart = chart_of(Line([1], [1], label=HOSTILE), title="bell\a", y=Axis(HOSTILE))
    svg = ElementTree.fromstring(render(chart, "svg", Page(8.5, 6.5, font_size=7)))
    assert (svg.get("width"), svg.get("height")) == ("85mm", "65mm")
    texts = [text for text in svg.iterfind(".//{*}text") if text.text == HOSTILE]
    points_per_unit = 85 / 25.4 * 72 / float(svg.get("viewBox").split()[2])
    assert [float(text.get("font-size")) * points_per_unit for text in texts] == pytest.approx([7, 7], abs=0.01)


def test_a_pdf_has_its_size_and_real_text():
    pdf = render(chart_of(title="<b>a&b"), "pdf", PAGE)
    assert re.search(r"Page size: +288 x 216 pts", through(["pdfinfo", "-"], pdf).decode())
    assert "<b>a&b" in through(["pdftotext", "-", "-"], pdf).decode()


def test_paint_keeps_to_its_rectangle():
    image = QImage(600, 600, QImage.Format.Format_RGB32)
    image.fill("lime")
    with QPainter(image) as painter:
        paint(chart_of(*SHAPES.values()), painter, QRectF(100, 200, 400, 250))
    touched = ~coloured(image, "lime")
    assert touched.sum() == touched[200:450, 100:500].sum() == 400 * 250
    assert coloured(image, LIGHT.accent).any()


def test_an_impossible_page_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"width cannot be 0 cm\. Use 3 to 100"):
        Page(width=0)
    with pytest.raises(InputError, match="too large"):
        to_image(chart_of(), Page(100, 100, 2400))


def test_rendering_needs_no_display():
    script = (
        "from resample_gui.plot.images import render; from resample_gui.report.chart import Axis, Chart;"
        "print(render(Chart('a', 'b', Axis(), Axis()), 'pdf')[:4])"
    )
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    assert b"%PDF" in subprocess.check_output([sys.executable, "-c", script], env=environment)
