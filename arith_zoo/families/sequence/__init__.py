"""Other people's methods for long arithmetic: decoders with coupled positions, and the Neural GPU."""
