"""Reading data, and reading and writing what users save."""
