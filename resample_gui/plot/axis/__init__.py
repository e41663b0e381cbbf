"""An axis: its scale, its ticks and their labels, and zooming."""
