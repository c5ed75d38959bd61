"""Finding the answer that a reply gives."""
