"""What permutation tests rearrange, and the statistic of each arrangement."""
