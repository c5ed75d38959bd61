"""What every kind of network shares: the back end, display, solving and training."""
