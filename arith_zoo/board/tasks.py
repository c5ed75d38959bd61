"""Programs written against this path keep working. New ones use `arith_zoo.BoardTask`."""

from arith_zoo.tasks.board import BoardTask

__all__ = ["BoardTask"]
