"""Finding the problem that a prompt asks."""
