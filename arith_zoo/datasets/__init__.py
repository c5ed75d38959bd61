"""Importing this registers the `arith_steps` builder with TensorFlow Datasets."""

from arith_zoo.datasets.arith_steps import ArithSteps

__all__ = ["ArithSteps"]
