"""Scans: one small cell, run along the digits, that learns its messages from answers alone."""
