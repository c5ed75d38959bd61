"""The path under which earlier releases documented `BoardTask`."""
