"""How a board is set out on paper and what is said about it, as plain data. `engine/display/` draws it."""
