"""Warnings about an analysis and its result. They stay quiet on clean data."""
