"""python tests/benchmarks/calibration.py [DATA SETS] [WORD ...] simulates how well the defaults keep their promises."""

import importlib
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from simulations.common import simulate

# The module, its set of designs, and the table's headers.
TABLES = [
    ("intervals", "DESIGNS", ["Interval for", "Automatic", "BCa"]),
    ("permutations", "WITH_NO_EFFECT", ["Test, with no effect", "Default", "Plain"]),
    ("permutations", "WITH_AN_EFFECT", ["Test, with an effect", "Default", "Plain"]),
    ("groups", "FAMILIES", ["Comparisons", "All intervals held", "Any false find", "Overall test"]),
    ("groups", "CURVES", ["Curve", "Held", "Its plateau held", "Both had bounds"]),
    ("groups", "READY_MADE", ["Interval for", "Automatic", "BCa"]),
    ("errors", "COVERAGE", ["Prediction error", "Interval", "± 1.96 SE"]),
    ("errors", "VERDICTS", ["Models compared, on coin flips", "Told apart"]),
    ("errors", "WINNERS", ["Choice among 16, on coin flips", "Allowing for it", "The best's own"]),
    ("using", "NEW_ROWS", ["Prediction interval", "New rows inside"]),
    ("using", "CALIBRATION", ["Interval for", "Slope", "Intercept"]),
    ("using", "IMPORTANCE", ["Interval for", "Strong predictor", "Weak", "Idle"]),
    ("using", "PREDICTIVE_VALUES", ["Interval for", "Positive", "Negative"]),
    ("using", "DEVIANCE", ["Interval for", "Covered"]),
    ("guardrails", "SHOULD_NOT_WARN", ["Guardrail, on sound data", "False alarms"]),
    ("guardrails", "SHOULD_WARN", ["Guardrail, on the fault", "Found"]),
]


def designs(module: str, which: str = "DESIGNS") -> dict:
    return getattr(importlib.import_module(f"simulations.{module}"), which)


def percentages(module: str, name: str, datasets: int) -> np.ndarray:
    return 100 * np.atleast_1d(simulate(designs(module), name, datasets))


def main(datasets: int, words: list[str]) -> None:
    with ProcessPoolExecutor() as pool:
        for module, which, headers in TABLES:
            names = [
                name for name in designs(module, which) if all(word in f"{module} {which} {name}" for word in words)
            ]
            if names:
                print(f"\n| {' | '.join(headers)} |\n|---|{'--:|' * (len(headers) - 1)}")
            for name, found in zip(names, pool.map(percentages, [module] * len(names), names, [datasets] * len(names))):
                print(
                    f"| {name} | {' | '.join('–' if np.isnan(each) else f'{each:.0f}' for each in found)} |", flush=True
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2:])
