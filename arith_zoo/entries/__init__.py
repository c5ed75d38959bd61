"""Zoo entries: the recipe that makes each one, its card, and where it is stored."""
