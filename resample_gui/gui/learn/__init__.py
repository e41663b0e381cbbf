"""The Learn window: each method at work, and tested against a known truth."""

from resample_gui.gui.learn.window import LearnWindow

__all__ = ["LearnWindow"]
