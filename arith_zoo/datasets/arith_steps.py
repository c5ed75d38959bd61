"""Worked steps as a TFDS dataset, generated offline from the same tasks that training uses."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import tensorflow_datasets as tfds

from arith_zoo.board.tasks import TASKS
from arith_zoo.core.digits import one_hot
from arith_zoo.core.splits import distinct_pairs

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


class ArithSteps(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    RELEASE_NOTES: ClassVar[dict[str, str]] = {"1.0.0": "Boards and targets as one-hot float32."}
    BUILDER_CONFIGS: ClassVar[list[tfds.core.BuilderConfig]] = [
        tfds.core.BuilderConfig(
            name=name, description=f"{task.operation.name} on operands {task.domain}; steps a problem: {task.steps}"
        )
        for name, task in TASKS.items()
    ]

    def _info(self) -> tfds.core.DatasetInfo:
        task = TASKS[self.builder_config.name]

        def board(cells: tuple[int, ...]) -> tfds.features.Tensor:
            return tfds.features.Tensor(shape=(*cells, 10), dtype=np.float32, encoding=tfds.features.Encoding.ZLIB)

        features = {
            **dict.fromkeys(("a", "b", "step"), np.int64),
            "board": board(task.input_cells),
            "target": board(task.output_cells),
        }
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
        """Every step of each problem."""
        task = TASKS[self.builder_config.name]
        a, b = distinct_pairs(np.random.default_rng(0), _EXAMPLES[split] // task.steps, task.highest, split)
        for step in range(task.steps):
            for x, y, board, target in zip(a, b, *task.examples(a, b, step), strict=True):
                example = {"a": x, "b": y, "step": step, "board": one_hot(board), "target": one_hot(target)}
                yield f"{x}_{y}_{step}", example
