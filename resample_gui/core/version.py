"""The program's version, and the version of the analysis file that it writes."""

__version__ = "0.2.0"
FORMAT = 2
