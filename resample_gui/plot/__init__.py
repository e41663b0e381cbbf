"""Draws a chart on screen and to image files. The only importer of pyqtgraph."""
