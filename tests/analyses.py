"""One analysis of each kind on the examples, for tests that must cover them all."""

from resample_gui.files.assets import ASSETS

EXAMPLES = ASSETS / "examples"
CARS = {"response": "mpg", "predictors": ["horsepower"], "models": [{"kind": "linear", "degree": [1, 2, 3]}]}
BIRDS = {
    "response": "species",
    "predictors": ["bill_length_mm", "body_mass_g"],
    "models": [{"kind": "lda"}, {"kind": "knn", "neighbors": [1, 5]}],
}
SEXES = {"response": "sex", "predictors": ["body_mass_g", "island"], "models": [{"kind": "logistic"}]}
MASS = {"kind": "difference", "of": "median", "column": "body_mass_g", "by": "sex", "levels": ["male", "female"]}
LINE = {
    "kind": "coefficients",
    "response": "mpg",
    "predictors": ["horsepower"],
    "model": {"kind": "linear", "degree": 2},
}
ODDS = {"kind": "coefficients", "response": "sex", "predictors": ["body_mass_g", "island"]}
SPECIES = {"kind": "contrasts", "column": "body_mass_g", "by": "species"}
DECAY = {"kind": "curve", "response": "mpg", "predictor": "weight", "curve": "exponential"}
MEAN = {"kind": "mean", "column": "mpg"}


def _analysis(data, kind, **fields):
    return {"data": str(EXAMPLES / f"{data}.csv"), "seed": 3, "method": {"kind": kind, **fields}}


ANALYSES = {
    "k-fold": _analysis(
        "Auto", "cross_validation", **CARS, splits={"kind": "k_fold", "folds": 5, "repeats": 3}, overlay=True
    ),
    "leave-one-out": _analysis("Auto", "cross_validation", **CARS, splits={"kind": "leave_one_out"}, metric="r2"),
    "rolling": _analysis("Auto", "cross_validation", **CARS, order_by="year", splits={"kind": "rolling", "window": 50}),
    "optimism": _analysis("Auto", "cross_validation", **CARS, splits={"kind": "bootstrap", "estimator": "optimism"}),
    "classifiers": _analysis("penguins", "cross_validation", **BIRDS, metric="f1", positive="Adelie"),
    ".632+": _analysis("penguins", "cross_validation", **SEXES, splits={"kind": "bootstrap", "resamples": 20}),
    "nested": _analysis("Auto", "nested_cross_validation", **CARS, inner_splits={"kind": "k_fold", "folds": 3}),
    "learning curve": _analysis("penguins", "learning_curve", **BIRDS, sizes=4),
    "difference": _analysis("penguins", "bootstrap", statistic=MASS, resamples=999, level=0.9),
    "coefficients": _analysis("Auto", "bootstrap", statistic=LINE, resamples=999, scheme={"kind": "wild"}),
    "odds": _analysis("penguins", "bootstrap", statistic=ODDS, resamples=499, interval="studentized"),
    "several": _analysis("Auto", "bootstrap", statistic=[MEAN, {"kind": "sd", "column": "weight"}], for_each="origin"),
    "proportion": _analysis(
        "penguins", "bootstrap", statistic={"kind": "proportion", "column": "sex", "level": "female"}
    ),
    "jackknife": _analysis("Auto", "jackknife", statistic=MEAN, group_by="year"),
    "permutation": _analysis("penguins", "permutation_test", statistic=MASS, resamples=999, alternative="greater"),
    "plain test": _analysis("penguins", "permutation_test", statistic=MASS, resamples=999, studentize=False),
    "by year": _analysis(
        "Auto", "cross_validation", **CARS, splits={"kind": "from_column", "column": "year"}, select="best"
    ),
    "risk": _analysis(
        "Liver",
        "cross_validation",
        response="died",
        predictors=["age", "log_bili", "edema", "chol"],
        incomplete_rows="impute",
        threshold=0.2,
        importance=True,
        models=[
            {
                "kind": "logistic",
                "terms": [
                    {"kind": "spline", "column": "age"},
                    {"kind": "interaction", "columns": ["log_bili", "edema"]},
                ],
            },
            {"kind": "logistic", "predictors": ["age", "albumin"]},
            {"kind": "elastic_net", "penalty": [0.1, 0.01], "mix": 0.3},
        ],
    )
    | {
        "prepare": [
            {"kind": "compute", "name": "log_bili", "expression": "log(bili)"},
            {"kind": "levels", "column": "edema", "order": ["yes"]},
        ]
    },
    "second file": _analysis(
        "Liver",
        "cross_validation",
        response="died",
        predictors=["age", "bili"],
        models=[{"kind": "lasso", "penalty": 0.01, "terms": [{"kind": "polynomial", "column": "bili"}]}],
        splits={"kind": "test_file", "data": str(EXAMPLES / "Liver_validation.csv")},
        importance=True,
    ),
    "forward": _analysis(
        "Auto",
        "cross_validation",
        response="mpg",
        predictors=["weight", "year", "origin"],
        models=[{"kind": "forward", "size": [1, 2]}],
    ),
    "pruned": _analysis(
        "penguins",
        "cross_validation",
        **BIRDS | {"models": [{"kind": "pruned_tree"}]},
        group_by="year",
        splits={"kind": "leave_one_out"},
    ),
    "counts": _analysis(
        "Auto", "cross_validation", response="cylinders", predictors=["weight"], models=[{"kind": "poisson"}]
    ),
    "contrasts": _analysis("penguins", "bootstrap", statistic=SPECIES | {"against": "Gentoo"}, resamples=999),
    "matched ratios": _analysis(
        "penguins", "bootstrap", statistic=SPECIES | {"effect": "ratio"}, group_by="year", resamples=999
    ),
    "second factor": _analysis(
        "penguins", "bootstrap", statistic=SPECIES | {"across": "sex"}, resamples=999, interval="bca"
    ),
    "pairs tested": _analysis("penguins", "permutation_test", statistic=SPECIES | {"of": "median"}, resamples=499),
    "curves": _analysis("Auto", "bootstrap", statistic=DECAY | {"by": "origin", "against": "1"}, resamples=199),
    "typed curve": _analysis(
        "Auto",
        "bootstrap",
        statistic=DECAY | {"curve": "formula", "expression": "a + b / x", "start": "b=1e4"},
        resamples=199,
        interval="studentized",
    ),
    "curve or line": _analysis(
        "Auto", "cross_validation", **CARS | {"models": [{"kind": "curve", "curve": "exponential"}, {"kind": "linear"}]}
    ),
    "mediation": _analysis(
        "Auto",
        "bootstrap",
        statistic={
            "kind": "mediation",
            "response": "mpg",
            "cause": "cylinders",
            "mediators": ["weight", "horsepower"],
            "covariates": ["year"],
        },
        resamples=499,
    ),
    "measures": _analysis(
        "Auto",
        "bootstrap",
        statistic=[
            {"kind": "cronbach_alpha", "columns": ["displacement", "horsepower"]},
            {"kind": "auc", "column": "mpg", "by": "origin", "positive": "3"},
        ],
        resamples=499,
    ),
    "beats chance": _analysis("Auto", "permutation_test", statistic={"kind": "model_score", **CARS}, resamples=39),
}
