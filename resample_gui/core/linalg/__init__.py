"""Linear algebra for many resamples at once. It knows of arrays and splits, and nothing of models."""
