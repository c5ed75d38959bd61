"""Worked steps as a TFDS dataset, generated offline from the same tasks that training uses."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import tensorflow_datasets as tfds

from arith_zoo.core.digits import Array, one_hot
from arith_zoo.core.splits import distinct_pairs
from arith_zoo.core.task import Task
from arith_zoo.grid.layout import SYMBOLS
from arith_zoo.grid.tasks import GridTask
from arith_zoo.tasks import ALL_TASKS

_FEATURES = ("a", "b", "step", "board", "target")
Example = tuple[int, int, int, Array, Array]

# Modest, because TFDS writes and reads more slowly than a network trains; `StepSampler` has no end.
_EXAMPLES = {"train": 70_000, "validation": 7_000, "test": 7_000}

_DESCRIPTION = """\
Written arithmetic, one step at a time. An example is a board of one-hot digits and the cells that the next
step writes on it. Operand pairs fall into train, validation and test by a fixed hash of the unordered pair.
"""

_CITATION = """\
@inproceedings{nollet2020multistep,
  author = {Nollet, Bastien and Lefort, Mathieu and Armetta, Fr{\\'e}d{\\'e}ric},
  title = {Learning Arithmetic Operations With A Multistep Deep Learning},
  booktitle = {International Joint Conference on Neural Networks (IJCNN)},
  year = {2020}
}
"""


def _describe(task: Task) -> str:
    return f"{task.operation.name} on operands {f'0..{task.highest}' if isinstance(task, GridTask) else task.domain}"


class ArithSteps(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    RELEASE_NOTES: ClassVar[dict[str, str]] = {"1.0.0": "Boards and targets as one-hot float32."}
    BUILDER_CONFIGS: ClassVar[list[tfds.core.BuilderConfig]] = [
        tfds.core.BuilderConfig(name=name, description=_describe(task)) for name, task in ALL_TASKS.items()
    ]

    def _info(self) -> tfds.core.DatasetInfo:
        task = ALL_TASKS[self.builder_config.name]
        if isinstance(task, GridTask):
            shapes = [(*task.canvas, *task.output_cells, len(SYMBOLS))] * 2
        else:
            shapes = [(*task.input_cells, 10), (*task.output_cells, 10)]
        boards = [tfds.features.Tensor(shape=each, dtype=np.float32, encoding="zlib") for each in shapes]
        features = dict(zip(_FEATURES, [np.int64, np.int64, np.int64, *boards], strict=True))
        return tfds.core.DatasetInfo(
            builder=self,
            description=_DESCRIPTION,
            citation=_CITATION,
            license="MIT",
            features=tfds.features.FeaturesDict(features),
            supervised_keys=("board", "target"),
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        return {split: self._generate_examples(split) for split in _EXAMPLES}

    def _generate_examples(self, split: str) -> Iterator[tuple[str, dict[str, Any]]]:
        task = ALL_TASKS[self.builder_config.name]
        for example in _one_step_each(task, split) if isinstance(task, GridTask) else _every_step(task, split):
            yield "_".join(map(str, example[:3])), dict(zip(_FEATURES, example, strict=True))


def _every_step(task: Task, split: str) -> Iterator[Example]:
    a, b = distinct_pairs(np.random.default_rng(0), _EXAMPLES[split] // task.steps, task.highest, split, task.domain)
    for step in range(task.steps):
        for x, y, board, target in zip(a, b, *task.examples(a, b, step), strict=True):
            yield x, y, step, one_hot(board), one_hot(target)


def _one_step_each(task: GridTask, split: str) -> Iterator[Example]:
    """A whole board teaches many cells at once, so larger boards come in smaller numbers."""
    rng = np.random.default_rng(0)
    count = max(1, _EXAMPLES[split] // max(5, math.prod(task.canvas) // 20))
    a, b = task.draw(rng, count, split, short_share=0.5)
    for x, y in dict.fromkeys(task.admitted(zip(a.tolist(), b.tolist(), strict=True))):
        step, board, target = task.whole_boards(x, y, rng.random())
        yield x, y, step, one_hot(board, SYMBOLS), one_hot(target, SYMBOLS)
