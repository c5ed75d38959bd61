"""The settings of a grid rule."""

from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.core.errors import require
from arith_zoo.training.recipe import StepRecipe

_PRUNINGS = 5


@dataclass(frozen=True, kw_only=True)
class GridRecipe(StepRecipe):
    family: ClassVar[str] = "grid"

    task: str = ""
    """By default it follows from the name: `grid_add` for `grid.add`."""
    hidden_layers: int = 2
    hidden_units: int = 192
    batch_size: int = 512
    learning_rate: float = 0.003
    decay_share: float = 0.4
    short_share: float = 0.5
    curiosity: float = 0.5
    validation_pairs: int = 2048
    test_pairs: int = 2000
    weight_decay: float = 0.05
    penalty: float = 0.02
    """On each input's weights, until pruning."""
    pruning_share: float = 0.5
    """The part of the run that has the penalty. Its last five epochs each end with pruning."""
    keep_share: float = 0.06
    """Pruning keeps each input whose weights have at least this share of the largest norm."""
    long_tests: bool = True
    """Whether the card has operands of more than 10 digits. Compare settings and seeds without them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "task", self.task or f"grid_{self.key}")
        for share in ("weight_decay", "penalty", "pruning_share", "keep_share"):
            require(0 <= getattr(self, share) <= 1, share, "between 0 and 1")
        self._require_switch("long_tests")

    @property
    def pruning_epochs(self) -> range:
        last = max(1, round(self.pruning_share * self.epochs))
        return range(max(1, last - _PRUNINGS + 1), last + 1)
