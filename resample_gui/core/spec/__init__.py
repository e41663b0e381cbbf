"""Declarations, from which the form, the flags, the file and the messages all derive."""
