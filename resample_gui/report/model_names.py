"""Models and their settings in the words that users read. A candidate's own `name` is for programs."""

from collections.abc import Sequence

from resample_gui.core.models.base import Candidate, Model
from resample_gui.core.problems import counted
from resample_gui.core.rounding import as_given
from resample_gui.core.spec.fields import fields_of

_SHORT_NAMES = {
    "lda": "LDA",
    "qda": "QDA",
    "knn": "kNN",
    "baseline": "Baseline",
    "svm": "SVM",
    "pcr": "PCR",
    "pls": "PLS",
}


def kind_title(model: Model) -> str:
    if model.kind == "linear" and max(getattr(model, "degree", [1])) > 1:
        return "Polynomial regression"
    return model.title


def _field_title(model: Model, field: str) -> str:
    return "Predictors kept" if field == "keep_best" else fields_of(type(model))[field].title


def axis_title(candidate: Candidate) -> str:
    return _field_title(candidate.sweep, candidate.axis) if candidate.axis else ""


def _in_words(candidate: Candidate, field: str) -> str:
    value = candidate.setting[field]
    match field:
        case "neighbors":
            return f"k = {as_given(value)}"
        case "keep_best":
            return f"{counted(int(value), 'predictor')} kept"
        case "trees":
            return counted(int(value), "tree")
        case "components":
            return counted(int(value), "component")
        case "size":
            return counted(int(value), "predictor")
        case "df":
            return f"{counted(int(value), 'degree')} of freedom"
    return f"{_field_title(candidate.sweep, field).lower()} {as_given(value)}"


def setting(candidate: Candidate) -> str:
    """Its place in its sweep, such as `degree 2`."""
    return _in_words(candidate, candidate.axis) if candidate.axis else ""


def fixed_settings(candidate: Candidate) -> list[str]:
    """What its whole curve shares, where that is not the default."""
    model, defaults = candidate.sweep, type(candidate.sweep).model_fields
    fields = [field for field in candidate.setting if getattr(model, field) != defaults[field].default]
    return [_in_words(candidate, field) for field in fields if field != candidate.axis]


def _particulars(candidate: Candidate) -> list[str]:
    """Its settings and steps. A straight line needs no degree, unless its name must differ from a curve's."""
    words = [*fixed_settings(candidate), setting(candidate), *candidate.particulars]
    if candidate.sweep.kind == "linear" or getattr(candidate.sweep, "degree", None) == (1,):
        words = [word for word in words if word != "degree 1"]
    return [word for word in words if word]


def _numbered(title: str, candidate: Candidate) -> str:
    return title if candidate.copy == 1 else f"{title} ({candidate.copy})"


def model_title(candidate: Candidate) -> str:
    """`Polynomial regression, degree 2`."""
    return _numbered(", ".join([kind_title(candidate.model), *_particulars(candidate)]), candidate)


def short_title(candidate: Candidate) -> str:
    """For a tick."""
    kind = _SHORT_NAMES.get(candidate.sweep.kind) or kind_title(candidate.model)
    return _numbered(", ".join([kind, *_particulars(candidate)]), candidate)


def model_phrase(candidate: Candidate) -> str:
    """For mid-sentence: `polynomial regression (degree 2)`."""
    kind, particulars = in_sentence(kind_title(candidate.model)), _particulars(candidate)
    return _numbered(f"{kind} ({', '.join(particulars)})" if particulars else kind, candidate)


def curve_phrase(curve: Sequence[Candidate]) -> str:
    """A sweep with all of its values: `lasso (penalty 0.1, 1, 10)`."""
    first = curve[0]
    if len(curve) == 1:
        return model_phrase(first)
    swept = "k =" if first.axis == "neighbors" else axis_title(first).lower()
    values = f"{swept} {', '.join(as_given(each.value) for each in curve)}"
    particulars = filter(None, [*fixed_settings(first), values, *first.particulars])
    kind = kind_title(max(curve, key=lambda each: each.value).model)
    return f"{in_sentence(kind)} ({'; '.join(particulars)})"


def exported_title(candidate: Candidate) -> str:
    """As a header of an exported table. Programs read those, so they keep their wording."""
    model = candidate.sweep
    kind = "Polynomial regression" if model.kind == "linear" else model.title
    title = kind + candidate.family.removeprefix(model.name)
    if candidate.axis:
        field = "k =" if candidate.axis == "neighbors" else fields_of(type(model))[candidate.axis].title.lower()
        title = f"{title}, {field} {candidate.value:g}"
    return _numbered(title, candidate)


def in_sentence(title: str) -> str:
    """A title in mid-sentence. Names such as RandomForestRegressor keep their capitals."""
    word = title.split()[0]
    return title if word[1:] != word[1:].lower() or word == "Poisson" else title[0].lower() + title[1:]
