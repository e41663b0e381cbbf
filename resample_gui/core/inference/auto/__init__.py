"""The automatic interval: for each statistic, one that keeps its level with these rows. `choice` picks it."""
