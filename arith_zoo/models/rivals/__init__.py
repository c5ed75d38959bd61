"""The networks that ours are compared with: other papers' methods, small baselines, and a user's own."""
