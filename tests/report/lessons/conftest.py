import pytest

from resample_gui.core.running.runner import computing


@pytest.fixture(autouse=True)
def numerical_settings():
    with computing():
        yield
