"""The training loop and its checkpoints, for any family that learns."""
