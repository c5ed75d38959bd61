"""What a scan is, as plain data: its wiring, its table and its recipe."""
