"""Data whose truth is known, and the experiments that test the methods against it."""
