"""Reading a cell's law, checking it, and proving it in Lean."""
