"""Numerals, operations, domains, splits, rates and traces. NumPy only."""
