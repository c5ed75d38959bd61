"""A run's history as TensorBoard logs."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from arith_zoo.core.errors import needs_extra
from arith_zoo.engine.training.trainer import EpochLog


@contextmanager
def event_log(folder: Path, history: Sequence[EpochLog]) -> Iterator[Callable[[EpochLog], None]]:
    """A function that logs one row. The log restarts from `history`, so a crash leaves no epoch in it twice."""
    with needs_extra("tensorboard"):
        from tensorboard.summary import Writer

    shutil.rmtree(folder, ignore_errors=True)
    with closing(Writer(str(folder))) as writer:

        def log_row(row: EpochLog) -> None:
            for name, value in row.items():
                # A slash makes TensorBoard group the steps: error_7 becomes error/7.
                writer.add_scalar(re.sub(r"_(\d+)$", r"/\1", name), value, step=int(row["epoch"]))
            writer.flush()

        for row in history:
            log_row(row)
        yield log_row
