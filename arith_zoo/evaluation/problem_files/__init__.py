"""Reading a file of problems, with its keys and its replies."""
