"""Fits to a design that has a category of many levels. The plain fit is then so quick that it needs no shortcut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.terms import Indicators, Term
from resample_gui.core.linalg.absorbed import Coded, Effects, LevelDescent, LevelRows
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.linalg.least_squares import can_leave_out, held_out_residuals
from resample_gui.core.linalg.logistic_likelihood import STILL_MOVING
from resample_gui.core.linalg.losses import Binomial, Squares
from resample_gui.core.models.base import declined
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.regression.equation import IdentityLink, LinearFit, LogOdds
from resample_gui.core.models.remarks import UNDETERMINED, FitContext
from resample_gui.core.running.runner import once
from resample_gui.core.running.stopping import checkpoint

_FEWEST_LEVELS = 100
# A level whose rows all have one outcome has no finite effect. It gets one that puts its rows this far out.
_CERTAIN = 25.0


def has_many_levels(design: Design) -> bool:
    """Not if the response has more than two classes, or an interaction makes the other columns as many."""
    most = max((factor.distinct for factor in design.factors if len(factor.levels) >= _FEWEST_LEVELS), default=0)
    return most >= _FEWEST_LEVELS and design.classes <= 2 and design.filled() < most


class Absorbed:
    """A model matrix's rows, as `LevelRows`. Only its columns up to `width` are used."""

    def __init__(self, model_matrix: ModelMatrix, train: Design, width: int | None = None) -> None:
        self.model_matrix = model_matrix
        terms = list(zip(model_matrix.terms, model_matrix.spans))
        (self.term, self.span), *others = sorted(
            ((term, span) for term, span in terms if isinstance(term, Indicators)),
            key=lambda pair: -len(pair[0].owners),
        )
        dense = [(term, span) for term, span in terms if not isinstance(term, Indicators)]
        places, columns = _places(dense), np.concatenate([term.columns(train) for term, _ in dense])
        places = places[places < (width or model_matrix.width)]
        self.places, self.seen = np.concatenate([places, _places(others)]), np.flatnonzero(~self.term.unseen)
        coded = [_coded(term, term.levels, train) for term, _ in others]
        self.rows = LevelRows(_coded(self.term, self.seen, train), columns[: len(places)], coded)

    def beta(self, effects: Effects) -> Floats:
        """The model matrix's coefficients. Where it has no column for the first level, the intercept is that one's."""
        beta, first = np.zeros(self.model_matrix.width), len(self.seen) - len(self.term.levels)
        reference = effects.levels[0] if first else 0
        beta[self.places], beta[self.span] = effects.rest, effects.levels[first:] - reference
        beta[0] += reference
        return beta

    def owners(self, positions: Ints) -> set[str]:
        """The predictors of these of the other columns."""
        return {self.model_matrix.owners[place] for place in self.places[positions]}


def _places(terms: Sequence[tuple[Term, slice]]) -> Ints:
    return np.array([place for _, span in terms for place in range(span.start, span.stop)], np.intp)


def _coded(term: Indicators, levels: Ints, design: Design) -> Coded:
    position = np.full(len(term.level_names), len(levels))
    position[levels] = np.arange(len(levels))
    return Coded(position.take(design.values_of(term.name)), len(levels))


def fit_unpenalised(absorbed: Absorbed, loss: Squares, context: FitContext) -> tuple[Floats, bool]:
    """The coefficients, and whether some have no finite best value."""
    levels, y = absorbed.rows.absorbed, loss.targets[0]
    means, certain = levels.sums(y) / levels.sums(np.ones(len(y))), np.zeros(levels.count)
    if not loss.is_quadratic:
        certain = 1.0 * ((means == 1) & isinstance(loss, Binomial)) - (means == 0)
    descent = LevelDescent(absorbed.rows, loss, certain.take(levels.codes) == 0)
    effects = descent.minimise()
    if not certain.any():
        context.remark(UNDETERMINED, absorbed.owners(descent.least_squares.undetermined))
    else:
        effects = Effects(effects.levels + certain * (_CERTAIN + np.abs(descent.sums).max()), effects.rest)
    return absorbed.beta(effects), bool(certain.any() or descent.moved > STILL_MOVING)


def absorbed_least_squares(model_matrix: ModelMatrix, widths: Sequence[int], train: Design, context: FitContext) -> Fit:
    origin = train.outcome.origin(train.y)
    loss = Squares(train.y[None] - origin)
    beta = [fit_unpenalised(Absorbed(model_matrix, train, width), loss, context)[0] for width in widths]
    return LinearFit(model_matrix, np.array(beta)[:, None], origin)


def fit_penalised(train: Design, penalties: Sequence[float], mix: float, context: FitContext) -> Fit:
    absorbed, origin = Absorbed(ModelMatrix(train, every_level=True), train), train.outcome.origin(train.y)
    loss = (Binomial if train.classes else Squares)(train.y[None] - origin)
    descent = LevelDescent(absorbed.rows, loss, np.ones(train.rows, bool))
    beta = np.empty((len(penalties), absorbed.model_matrix.width))
    context.remark(UNDETERMINED, absorbed.owners(1 + np.flatnonzero(descent.spreads.rest[1:] == 0)))
    for position in np.argsort(penalties)[::-1].tolist():
        beta[position] = absorbed.beta(descent.minimise(penalties[position] * mix, penalties[position] * (1 - mix)))
    link = LogOdds(np.arange(2), 2) if train.classes else IdentityLink()
    return LinearFit(absorbed.model_matrix, beta[:, None], origin, link, absorbed.beta(descent.spreads)[1:])


@dataclass(frozen=True, eq=False)
class LeavingOutRows:
    """Least squares without each row in turn, for the columns up to each of `widths`."""

    model_matrix: ModelMatrix
    design: Design
    widths: Sequence[int]

    @once
    def fits(self) -> list[tuple[Absorbed, LevelDescent]]:
        found, y = [], self.design.y - self.design.y.mean()
        for width in self.widths:
            absorbed = Absorbed(self.model_matrix, self.design, width)
            found.append((absorbed, LevelDescent(absorbed.rows, Squares(y[None]), np.ones(len(y), bool))))
            found[-1][1].minimise()
        return found

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        if not batch.leaves_one_out:
            return declined(batch, len(self.widths), 1)
        predictions, trusted = np.empty((len(self.widths), 1, len(batch))), np.ones(len(batch), bool)
        for own, (absorbed, descent) in zip(predictions, self.fits):
            context.remark(UNDETERMINED, absorbed.owners(descent.least_squares.undetermined))
            for block in row_blocks(len(batch), absorbed.rows.width):
                checkpoint()
                rows = batch.rows[block]
                leverage = descent.least_squares.leverages(absorbed.rows, rows) / batch.size
                own[0, block] = self.design.y[rows] - held_out_residuals(
                    descent.loss.targets[0, rows] - descent.sums[rows], leverage
                )
                trusted[block] &= can_leave_out(leverage)
        return predictions, trusted
