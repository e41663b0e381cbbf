"""From the lines under the header to columns of cells."""
