"""A model zoo for neural arithmetic. Importing it imports neither TensorFlow nor Keras."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arith_zoo.core.solver import Solver
from arith_zoo.entries.store import load, names, path

if TYPE_CHECKING:
    from arith_zoo.board.active import ActiveLearning
    from arith_zoo.board.sampler import StepSampler
    from arith_zoo.problems.calculator import calculate
    from arith_zoo.workflows.scoring import evaluate

__all__ = ["ActiveLearning", "Solver", "StepSampler", "calculate", "evaluate", "load", "names", "path"]

_ON_FIRST_USE = {
    "ActiveLearning": "board.active",
    "StepSampler": "board.sampler",
    "calculate": "problems.calculator",
    "evaluate": "workflows.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_FIRST_USE[name]}"), name)
