"""The reports of the bootstrap and the jackknife."""
