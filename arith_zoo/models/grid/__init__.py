"""The grid family: one learned local rule, applied all over a board of any size."""
