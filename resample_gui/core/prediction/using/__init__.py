"""What is done with one model once it is chosen: its performance in full, what it rests on, and its new rows."""
