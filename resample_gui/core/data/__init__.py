"""Tables, their rows, and the expressions that choose and combine them."""
