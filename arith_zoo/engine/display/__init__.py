"""A network's work as text, as a page and as a GIF."""
