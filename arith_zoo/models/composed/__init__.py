"""Compositions: integer programs in which frozen, proved scans do all the arithmetic."""
