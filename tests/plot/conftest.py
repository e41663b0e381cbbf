import pytest

from resample_gui.plot.view import ChartView


@pytest.fixture
def view(qtbot):
    view = ChartView()
    qtbot.addWidget(view)
    view.resize(500, 360)
    with qtbot.waitExposed(view):
        view.show()
    return view
