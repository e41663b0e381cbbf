"""The lessons of the Learn section as plain data. Only their titles load with the main window."""

TITLES = {
    "validation_set": "The validation set",
    "leave_one_out": "Leave-one-out",
    "k_fold": "k-fold cross-validation",
    "lab": "Estimates against the truth",
    "trade_off": "Bias and spread",
    "classification": "Classification and the Bayes error",
    "wrong_way": "The wrong and the right way",
    "bootstrap": "The bootstrap",
    "coverage": "Do bootstrap intervals cover?",
    "few_rows": "Intervals from few rows",
}
