"""The methods. A new one is a file here and a line in the union in `core.analysis`."""
