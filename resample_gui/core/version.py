"""The program's version, and the version of the analysis file that it writes."""

__version__ = "0.1.0"
FORMAT = 2
