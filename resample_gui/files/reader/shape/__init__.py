"""Where the table lies in the lines: its separator, its header and its first row."""
