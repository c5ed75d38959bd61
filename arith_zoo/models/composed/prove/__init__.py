"""Writing a composition and its theorem as a Lean file."""
