"""The settings of a grid rule."""

from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.engine.training.recipe import StepRecipe
from arith_zoo.engine.training.settings import (
    BatchSize,
    ExampleCount,
    Layers,
    LearningRate,
    Share,
    Units,
    ValidationPairs,
)

_PRUNINGS = 5


@dataclass(frozen=True, kw_only=True)
class GridRecipe(StepRecipe):
    family: ClassVar[str] = "grid"

    task: str = ""
    """By default it follows from the name: `grid_add` for `grid.add`."""
    hidden_layers: Layers = 2
    hidden_units: Units = 192
    batch_size: BatchSize = 512
    learning_rate: LearningRate = 0.003
    decay_share: Share = 0.4
    short_share: Share = 0.5
    curiosity: Share = 0.5
    validation_pairs: ValidationPairs = 2048
    test_pairs: ExampleCount = 2000
    weight_decay: Share = 0.05
    penalty: Share = 0.02
    """The strength of the penalty on each input's weights. It is switched off after pruning."""
    pruning_share: Share = 0.5
    """The part of the run that has the penalty. Its last five epochs each end with pruning."""
    keep_share: Share = 0.06
    """Pruning keeps each input whose weights have at least this share of the largest norm."""
    long_tests: bool = True
    """Whether the card has operands of more than 10 digits. Compare settings and seeds without them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "task", self.task or f"grid_{self.key}")

    @property
    def pruning_epochs(self) -> range:
        """The epochs, counted from 0, that begin with pruning."""
        last = max(1, round(self.pruning_share * self.epochs))
        return range(max(1, last - _PRUNINGS + 1), last + 1)
