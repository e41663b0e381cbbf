"""The bootstrap and permutation tests beside the fastest peers found, each at two sizes or more."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from harness import Comparison, Job
from threadpoolctl import threadpool_limits

import resample_gui


def ours(columns: dict[str, Any], **method: Any) -> Callable[[], list[dict[str, Any]]]:
    table = resample_gui.load(columns)
    return lambda: resample_gui.run({"method": method}, table).to_dict()["results"]


def centre(kind: str, rows: int, resamples: int, interval: str = "bca") -> Comparison:
    from foostrap import foostrap

    x = np.random.default_rng(1).lognormal(size=rows)
    statistic = {"mean": "mean", "median": "quantile"}[kind]

    def agree(results: list[dict[str, Any]], theirs: Any) -> bool:
        # foostrap's BCa of a median is NaN for an even number of rows. There the acceleration is 0, and the bias
        # correction all but 0, so its replicates' percentiles stand in.
        ends = theirs.ci if kind == "mean" else np.quantile(theirs.boot_samples, [0.025, 0.975])
        # Each side has its own draws, so they agree to within their Monte Carlo errors.
        ((low, high, se),) = ((each["low"], each["high"], each["se"]) for each in results)
        # The default interval also reaches as far as Student's t, which lies beyond BCa's near end of a skewed sample.
        return np.allclose(
            [low, high], ends, rtol=0, atol=se * (20 / np.sqrt(resamples) + (0.25 if interval == "auto" else 0))
        )

    return Comparison(
        ours(
            {"x": x}, kind="bootstrap", statistic={"kind": kind, "column": "x"}, resamples=resamples, interval=interval
        ),
        np.errstate(invalid="ignore")(
            partial(foostrap, x, statistic=statistic, boot_samples=resamples, random_state=1)
        ),
        agree,
    )


def on_all_cores(loop: Callable[[np.random.Generator, int], list[Any]], resamples: int) -> np.ndarray:
    cores = os.cpu_count() or 1
    with threadpool_limits(1), ThreadPoolExecutor(cores) as pool:
        return np.concatenate(list(pool.map(loop, np.random.default_rng(1).spawn(cores), [resamples // cores] * cores)))


def studentized_mean(rows: int, resamples: int) -> Comparison:
    x = np.random.default_rng(1).lognormal(size=rows)

    def loop(draws: np.random.Generator, count: int) -> list[float]:
        drawn = (x.take(draws.integers(rows, size=rows)) for _ in range(count))
        return [(each.mean() - centre) / each.std() for each in drawn]

    centre, statistic = x.mean(), {"kind": "mean", "column": "x"}
    return Comparison(
        ours({"x": x}, kind="bootstrap", statistic=statistic, resamples=resamples, interval="studentized"),
        lambda: centre - x.std() * np.quantile(on_all_cores(loop, resamples), [0.975, 0.025]),
        lambda results, theirs: np.allclose(
            [results[0]["low"], results[0]["high"]], theirs, rtol=0, atol=results[0]["se"] / 3
        ),
    )


def coefficients(x: np.ndarray, y: np.ndarray, model: str, resamples: int, peer: Callable[[], Any]) -> Comparison:
    """The peer gives the fit to all rows and the replicates."""
    predictors = {f"x{j}": column for j, column in enumerate(x.T)}
    statistic = {"kind": "coefficients", "response": "y", "predictors": list(predictors), "model": {"kind": model}}

    def agree(results: list[dict[str, Any]], theirs: tuple[np.ndarray, np.ndarray]) -> bool:
        estimates, errors = np.array([(each["estimate"], each["se"]) for each in results]).T
        return np.allclose(estimates, theirs[0], atol=1e-6) and np.allclose(
            errors, theirs[1].std(axis=0, ddof=1), rtol=5 / np.sqrt(resamples)
        )

    return Comparison(
        ours(predictors | {"y": y}, kind="bootstrap", statistic=statistic, resamples=resamples), peer, agree
    )


def linear(rows: int, width: int, resamples: int) -> Comparison:
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, width))
    y = x @ random.normal(size=width) + random.normal(size=rows)
    matrix = np.column_stack([np.ones(rows), x, y])

    def fit(drawn: np.ndarray) -> np.ndarray:
        gram = drawn.T @ drawn
        return np.linalg.solve(gram[:-1, :-1], gram[:-1, -1])

    def loop(draws: np.random.Generator, count: int) -> list[np.ndarray]:
        return [fit(matrix.take(draws.integers(rows, size=rows), axis=0)) for _ in range(count)]

    return coefficients(x, y, "linear", resamples, lambda: (fit(matrix), on_all_cores(loop, resamples)))


def logistic(rows: int, width: int, resamples: int) -> Comparison:
    from sklearn import config_context
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(1)
    x = random.normal(size=(rows, width))
    y = (x @ random.normal(size=width) + random.logistic(size=rows) > 0).astype(float)

    def fit(model: LogisticRegression, drawn: np.ndarray) -> np.ndarray:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model.fit(x.take(drawn, axis=0), y.take(drawn))
        return np.concatenate([model.intercept_, model.coef_[0]])

    warm = partial(LogisticRegression, C=np.inf, solver="newton-cholesky", warm_start=True)

    def loop(draws: np.random.Generator, count: int) -> list[np.ndarray]:
        model = warm()
        return [fit(model, draws.integers(rows, size=rows)) for _ in range(count)]

    return coefficients(
        x, y, "logistic", resamples, lambda: (fit(warm(tol=1e-10), np.arange(rows)), on_all_cores(loop, resamples))
    )


def two_groups(rows: int, first: int, resamples: int) -> Comparison:
    from scipy.stats import permutation_test

    x, group = np.random.default_rng(1).normal(size=rows), np.where(np.arange(rows) < first, "a", "b")
    statistic = {"kind": "difference", "column": "x", "by": "group"}

    def difference(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
        return a.mean(axis=axis) - b.mean(axis=axis)

    return Comparison(
        ours({"x": x, "group": group}, kind="permutation_test", statistic=statistic, resamples=resamples),
        lambda: permutation_test(
            (x[:first], x[first:]), difference, n_resamples=resamples, batch=max(1, 500_000 // rows), rng=1
        ),
        lambda results, theirs: (
            np.isclose(results[0]["estimate"], theirs.statistic)
            and abs(results[0]["p_value"] - theirs.pvalue) < 5 / np.sqrt(resamples)
        ),
    )


def dose_response(doses: int, copies: int, resamples: int) -> Comparison:
    """The peer is given the fit to start from, and the same scaled residuals."""
    from scipy.optimize import curve_fit

    def hill(x: np.ndarray, bottom: float, top: float, ec50: float, slope: float) -> np.ndarray:
        return top + (bottom - top) / (1 + (x / ec50) ** slope)

    random, x = np.random.default_rng(1), np.geomspace(0.02, 50, doses).repeat(copies)
    y = hill(x, 10, 100, 1, 1.2) + 4 * random.normal(size=len(x))

    def peer() -> np.ndarray:
        best = curve_fit(hill, x, y, [10, 100, 1, 1.2])[0]
        fitted = hill(x, *best)
        residuals = (y - fitted) * np.sqrt(len(x) / (len(x) - 4))
        signs = (2 * random.integers(2, size=len(x)) - 1 for _ in range(resamples))
        return np.std([curve_fit(hill, x, fitted + each * residuals, best)[0] for each in signs], axis=0)

    return Comparison(
        ours(
            {"x": x, "y": y},
            kind="bootstrap",
            statistic={"kind": "curve", "response": "y", "predictor": "x"},
            resamples=resamples,
        ),
        peer,
        lambda results, theirs: np.allclose([each["se"] for each in results], theirs, rtol=0.2),
    )


def against_bca(rows: int, statistic: dict[str, Any], **fields: Any) -> Comparison:
    """The default interval may cost at most 1.5 times what BCa does."""
    random = np.random.default_rng(1)
    x, z, error = random.normal(size=(3, rows))
    columns = {
        "x": x,
        "z": z,
        "y": x + error,
        "won": np.where(x + 2 * error > 0, "yes", "no"),
        "arm": np.arange(rows) % 2,
    }
    columns |= {"site": np.arange(rows) // 10} if "group_by" in fields else {}
    columns |= {"t": np.arange(rows)} if "order_by" in fields else {}
    automatic, bca = (
        ours(columns, kind="bootstrap", statistic=statistic, interval=name, **fields) for name in ("auto", "bca")
    )
    return Comparison(automatic, bca, lambda first, second: np.isclose(first[-1]["se"], second[-1]["se"]))


SLOPES = {"kind": "coefficients", "response": "y", "predictors": ["x", "z"]}
STATISTICS = {
    **{kind: {"kind": kind, "column": "y"} for kind in ("mean", "median", "sd")},
    "difference": {"kind": "difference", "column": "y", "by": "arm"},
    "correlation": {"kind": "correlation", "columns": ["x", "y"]},
    "slopes": SLOPES,
    "log odds": SLOPES | {"response": "won"},
}
JOBS = [
    *(
        Job(
            f"Default interval, {name}, {rows:,} {what}",
            "our BCa",
            0.67,
            partial(against_bca, rows, statistic, **fields),
        )
        for what, fields in (("rows", {}), ("grouped rows", {"group_by": "site"}), ("times", {"order_by": "t"}))
        for name, statistic in STATISTICS.items()
        for rows in (60, 900)
        if not fields or name in ("mean", "median", "slopes", "log odds")
    ),
    Job(
        "Mean with the default interval, 900 rows × 50,000", "foostrap", 2, partial(centre, "mean", 900, 50_000, "auto")
    ),
    Job(
        "Mean with the default interval, 20,000 rows × 10,000",
        "foostrap",
        2,
        partial(centre, "mean", 20_000, 10_000, "auto"),
    ),
    Job("Studentized mean, 50,000 rows × 2,000", "numpy loop", 5, partial(studentized_mean, 50_000, 2_000)),
    *(
        Job(f"{kind.title()} with BCa, {rows:,} rows × {count:,}", "foostrap", goal, partial(centre, kind, rows, count))
        for kind, goal in (("mean", 3), ("median", 10))
        for rows, count in ((20_000, 10_000), (1_500, 50_000), (300_000, 1_000))
    ),
    *(
        Job(
            f"{name} coefficients, {rows:,} × {width}, {count:,} resamples",
            peer,
            goal,
            partial(job, rows, width, count),
        )
        for name, peer, goal, job, sizes in (
            ("Linear", "numpy normal equations", 5, linear, ((10_000, 10, 2_000), (70_000, 5, 500))),
            ("Logistic", "scikit-learn, warm start", 10, logistic, ((10_000, 3, 1_000), (2_500, 6, 1_500))),
        )
        for rows, width, count in sizes
    ),
    *(
        Job(
            f"Two-group permutation test, {rows:,} rows × {count:,}",
            "scipy",
            5,
            partial(two_groups, rows, first, count),
        )
        for rows, first, count in ((5_000, 2_500, 9_999), (70_000, 20_000, 999))
    ),
    *(
        Job(
            f"Dose–response, {doses:,} doses × {copies}, {count:,} resamples",
            "curve_fit, warm start",
            10,
            partial(dose_response, doses, copies, count),
        )
        for doses, copies, count in ((8, 3, 9_999), (11, 4, 1_999), (2_000, 1, 1_999))
    ),
]
