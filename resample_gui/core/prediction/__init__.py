"""How well models predict: splits, their evaluation, and scores with their intervals."""
