"""Importing this registers the `arith_steps` builder with TensorFlow Datasets."""

from arith_zoo.datasets.arith_steps import ArithSteps, builder
from arith_zoo.datasets.expanding import expand

__all__ = ["ArithSteps", "builder", "expand"]
