"""Tasks: an operation, and the written method that makes its training examples. NumPy only."""
