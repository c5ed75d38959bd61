"""The entry for `tfds build`. The builder itself is in the package, so that it is installed with it."""

from arith_zoo.datasets import ArithSteps


class Builder(ArithSteps, skip_registration=True):  # type: ignore[call-arg]
    name = "arith_steps"
