"""Running a cell along its wiring."""
