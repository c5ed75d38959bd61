"""Reading a user's file as a table, whatever its format."""
