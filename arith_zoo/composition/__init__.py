"""Programs wired together from frozen networks."""
