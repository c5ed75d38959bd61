"""A static site that runs the published weights in a browser."""
