"""The models that have an equation."""
