"""Every task with worked steps, of the fixed boards and of the grid."""

from arith_zoo.board.tasks import TASKS
from arith_zoo.core.selection import Selection
from arith_zoo.core.task import Task
from arith_zoo.grid.tasks import GRID_TASKS, TRAINING_DIGITS

ALL_TASKS: dict[str, Task] = {**TASKS, **GRID_TASKS}


def usual_problems(task: Task, split: str = "test") -> Selection:
    """Problems like those of training."""
    return Selection(split=split, max_digits=TRAINING_DIGITS if task.name in GRID_TASKS else None)
