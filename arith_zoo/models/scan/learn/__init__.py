"""Training a cell from answers alone. Nothing here can reach any arithmetic."""
