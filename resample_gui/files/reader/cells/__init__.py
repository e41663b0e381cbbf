"""What one cell or one word means."""
