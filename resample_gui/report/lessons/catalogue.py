"""Each lesson under the name that it has in `TITLES`."""

from resample_gui.report.lessons import drawing, experiments, few_rows, lab, splitting

LESSONS = {
    "validation_set": splitting.VALIDATION_SET,
    "leave_one_out": splitting.LEAVE_ONE_OUT,
    "k_fold": splitting.K_FOLD,
    "lab": lab.LAB,
    "trade_off": lab.TRADE_OFF,
    "classification": lab.CLASSIFICATION,
    "wrong_way": experiments.WRONG_WAY,
    "bootstrap": drawing.BOOTSTRAP,
    "coverage": experiments.COVERAGE,
    "few_rows": few_rows.FEW_ROWS,
}
