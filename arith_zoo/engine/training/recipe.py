"""Recipes: the frozen settings of a way of training. They import no Keras, so that listing them stays quick."""

from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.core.errors import require
from arith_zoo.engine.training.settings import (
    Base,
    BatchSize,
    Epochs,
    ExampleCount,
    Layers,
    LearningRate,
    Seed,
    Share,
    Units,
    ValidationPairs,
    declared_settings,
)


@dataclass(frozen=True)
class Recipe:
    """Cards and run folders store the fields. A new field needs a default that keeps the old behaviour."""

    family: ClassVar[str]

    name: str

    def __post_init__(self) -> None:
        for setting, (kind, rules) in declared_settings(type(self)).items():
            if kind is bool:
                # Stored runs, and users, also write a switch as 0 or 1.
                require(getattr(self, setting) in (False, True), setting, "true or false, or 1 or 0")
                object.__setattr__(self, setting, bool(getattr(self, setting)))
            for rule in rules:
                require(rule.allows(getattr(self, setting)), setting, rule.wording)

    @property
    def key(self) -> str:
        """The name without its family: `add` for `brick.add`."""
        return self.name.partition(".")[2]


@dataclass(frozen=True, kw_only=True)
class StepRecipe(Recipe):
    """The settings of any network that learns from worked steps."""

    hidden_layers: Layers
    epochs: Epochs
    curiosity: Share
    """The paper's lambda: how far the steps are drawn by their errors. 0 draws them uniformly."""
    hidden_units: Units = 256
    epoch_examples: ExampleCount = 102_400
    batch_size: BatchSize = 256
    learning_rate: LearningRate = 0.002
    decay_share: Share = 0.6
    """The last part of the run, over which the rate falls linearly to 1%. 0 keeps it constant."""
    short_share: Share = 0.2
    """The share of problems whose operands are cut to random shorter lengths."""
    validation_pairs: ValidationPairs = 512
    test_pairs: ExampleCount = 200_000
    seed: Seed = 0
    task: str
    base: Base = 10
