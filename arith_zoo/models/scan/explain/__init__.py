"""Showing what a scan has learned, and its work on a problem."""
