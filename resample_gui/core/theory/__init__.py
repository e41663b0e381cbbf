"""Intervals and variances that follow from a formula."""
