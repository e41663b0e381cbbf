"""Statistics bound to their data, as functions of how often each row was drawn."""
