"""Scoring and verifying any solver or function."""
