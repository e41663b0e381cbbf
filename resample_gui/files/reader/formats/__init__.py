"""From a file of any format to lines of text, or straight to columns."""
