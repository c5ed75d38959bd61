"""From examples to a short formula that gives them all. `finding.find_formula` is the way in."""
