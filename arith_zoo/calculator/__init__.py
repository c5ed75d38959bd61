"""Expressions and whole files, answered by the exact circuits."""
