"""The one rule that rounds what users read."""

from decimal import Decimal

import numpy as np
import pytest

from resample_gui.core.rounding import (
    as_given,
    interval_decimals,
    measured_percent,
    number,
    p_value,
    upper_bound,
    written,
)


def read(text):
    return Decimal(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (24.23151, None, "24.2"),
        (123456.7, None, "123,457"),
        (9.996, None, "10.0"),
        (-0.157844, 0.003, "−0.1578"),
        (163.1, 140, "163"),
        (210.4, None, "210"),
        (-1 / 6, 3e-17, "−0.167"),
        (-0.001, 0.5, "0.00"),
        (1e9 + 0.25, 0.1, "1,000,000,000.25"),
        (2.0809e-8, 4e-10, "2.081e−08"),
        (3.14159e15, None, "3.14e+15"),
        (float("nan"), None, "–"),
    ],
)
def test_a_number_ends_at_the_second_digit_of_its_error(value, error, text):
    assert number(value, error) == text


def test_an_estimate_and_its_interval_share_their_decimals_and_stay_true():
    rng = np.random.default_rng(15)
    for _ in range(5_000):
        scale = 10 ** rng.uniform(-10, 8)
        estimate = scale * rng.normal() * 10 ** rng.uniform(-2, 3)
        values = (estimate, estimate - scale * rng.uniform(0.1, 3), estimate + scale * rng.uniform(0.1, 3))
        places = interval_decimals(*values)
        texts = [written(value, places) for value in values]
        middle, low, high = shown = list(map(read, texts))
        assert low < middle < high, texts
        assert len({each.as_tuple().exponent for each in shown if each}) == 1, texts
        assert not any(text.startswith("−") and not each for text, each in zip(texts, shown)), texts
        for value, each in zip(values, shown):
            assert abs(float(each) - value) <= min(0.5, (values[2] - values[1]) / 75), texts


@pytest.mark.parametrize(
    ("span", "texts"),
    [
        ((19.27, 15.44, 24.12), ["19.3", "15.4", "24.1"]),
        ((5.0, 0.02, 9.9), ["5.00", "0.02", "9.90"]),
        ((1.5, 1.002, 2.2), ["1.500", "1.002", "2.200"]),
        ((0.3, 0.0, 0.6), ["0.30", "0.00", "0.60"]),
    ],
)
def test_an_end_never_rounds_onto_no_effect(span, texts):
    assert [written(value, interval_decimals(*span)) for value in span] == texts


def test_p_values_keep_their_side_of_five_percent():
    values = [0.0234375, 0.0504, 0.04996, 0.05, 0.5, 1, 3e-9]
    assert list(map(p_value, values)) == ["0.023", "0.0504", "0.04996", "0.050", "0.50", "1.00", "< 0.0001"]
    assert upper_bound(1 / 3001) == "0.00034"


def test_settings_and_shares_are_written_plainly():
    assert list(map(as_given, [1e6, 1e-5, 2.5, 100, 0, -3])) == ["1,000,000", "0.00001", "2.5", "100", "0", "−3"]
    assert list(map(measured_percent, [0.001, 0.998, 0.314, 0, 1])) == ["0.1%", "99.8%", "31%", "0%", "100%"]
