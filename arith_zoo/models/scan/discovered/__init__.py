"""A scan that `discover` found, as it is stored and loaded."""
