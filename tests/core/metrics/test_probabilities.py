import numpy as np
import pytest

from resample_gui.core.metrics import base
from resample_gui.core.metrics.probabilities import Auc
from resample_gui.core.metrics.sums import PAIRS, by_class


@pytest.mark.parametrize("each_class", [1, 2, 5])
def test_small_folds_add_to_the_variance_of_auc_up_to_mann_and_whitneys(each_class):
    """Repeats average some of a fold's extra noise away, so it lies between that of one fold and that of all pairs."""
    means = np.zeros(18)
    means[PAIRS] = each_class / 2
    by_class(means)[2] = 0.5
    variance = Auc().interval(base.Tested(0.5, means, 1, np.empty(0), None)).variance
    of_all_pairs = 1 / 3
    of_one_fold = 2 * each_class * (2 * each_class + 1) / (12 * each_class**2)
    assert 0.4 < (variance - of_all_pairs) / (of_one_fold - of_all_pairs) <= 1
