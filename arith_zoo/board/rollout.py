"""Free-running rollout: the network reads its own writing, for exactly the task's number of steps."""

import keras
from keras import ops

from arith_zoo.board.networks import decode, encode
from arith_zoo.board.tasks import BoardTask
from arith_zoo.core.digits import BLANK, Tensor


def _step(task: BoardTask, model: keras.Model, board: Tensor) -> tuple[Tensor, Tensor]:
    """The board after one step, and what the step wrote. A write to a wrong cell stands."""
    written = decode(model(encode(board[:, task.input_rows])), task.threshold)
    written = ops.pad(written, [(0, 0), (task.output_rows.start, 0), (0, 0)], constant_values=BLANK)
    return ops.where(ops.equal(written, BLANK), board, written), written


def roll_out(task: BoardTask, model: keras.Model, board: Tensor) -> Tensor:
    """The finished boards."""
    return ops.fori_loop(0, task.steps, lambda _, board: _step(task, model, board)[0], board)


def record(task: BoardTask, model: keras.Model, board: Tensor) -> tuple[Tensor, Tensor]:
    """The finished boards, and what each step wrote on them, as (problems, steps, rows, columns)."""

    def advance(step: Tensor, state: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        board, written = _step(task, model, state[0])
        return board, ops.slice_update(state[1], [step, 0, 0, 0], written[None])

    board, writes = ops.fori_loop(0, task.steps, advance, (board, ops.zeros((task.steps, *board.shape), "int8")))
    return board, ops.transpose(writes, (1, 0, 2, 3))
