"""Statistics as functions of an arrangement of the data, for permutation tests."""
