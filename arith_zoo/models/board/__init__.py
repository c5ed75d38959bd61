"""The board and end-to-end families: an MLP reads a fixed board and writes one step."""
