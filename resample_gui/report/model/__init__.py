"""One model as it is once fitted to all rows: its equation, its picture, what it rests on, and its new rows."""
