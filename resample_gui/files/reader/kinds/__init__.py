"""From columns of cells to numbers, categories and dates."""
