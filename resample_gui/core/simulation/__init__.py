"""Data drawn from a known truth, and the methods set beside it."""
