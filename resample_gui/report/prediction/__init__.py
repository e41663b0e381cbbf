"""The reports of cross-validation and its relatives."""
