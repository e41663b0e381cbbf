"""The parts of the main window. Each shows the session and changes it."""
