"""The families of networks. Each has its recipes, its trainer and its solver, and none imports another."""
