"""What every family shares: digits, operations, splits, metrics and the solver interface. NumPy only."""
