"""Worked steps as a TFDS dataset, generated offline from the same tasks that training uses."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow_datasets as tfds

from arith_zoo.core.digits import one_hot
from arith_zoo.tasks import built_in
from arith_zoo.tasks.task import Task

# Modest, because TFDS writes and reads boards more slowly than a network trains on them.
_EXAMPLES = {"train": 70_000, "validation": 7_000, "test": 7_000}
_PROBLEMS = {"train": 200_000, "validation": 10_000, "test": 10_000}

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


@dataclass(eq=False, kw_only=True)
class TaskConfig(tfds.core.BuilderConfig):
    task: Task
    problems: bool
    """Whether a record is only a problem's operands, which `expand` works into steps."""


def _config(task: Task, problems: bool) -> TaskConfig:
    # A name is a folder of prepared data, so two different tasks never share one.
    if not built_in.is_built_in(task):
        name = f"{task.name}_{task.fingerprint}"
    else:
        name = task.name if task.base == 10 else f"{task.name}_base{task.base}"
    domain = task.domain
    operands = domain if domain.spans[0].high == domain.trained_to else f"0..{domain.trained_to}"
    return TaskConfig(
        name=f"{name}_problems" if problems else name,
        description=f"{task.operation.name} on operands {operands}{', as problems to expand' if problems else ''}",
        task=task,
        problems=problems,
    )


class ArithSteps(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    RELEASE_NOTES: ClassVar[dict[str, str]] = {"1.0.0": "Boards and targets as one-hot float32."}
    BUILDER_CONFIGS: ClassVar[list[tfds.core.BuilderConfig]] = [
        _config(task, problems) for problems in (False, True) for task in built_in.TASKS.values()
    ]

    def _info(self) -> tfds.core.DatasetInfo:
        config = self.builder_config
        features: dict[str, Any] = {"a": np.int64, "b": np.int64}
        if not config.problems:
            features["step"] = np.int64
            for name, cells in zip(("board", "target"), config.task.record_cells, strict=True):
                shape = (*cells, len(config.task.alphabet))
                features[name] = tfds.features.Tensor(shape=shape, dtype=np.float32, encoding="zlib")
        return tfds.core.DatasetInfo(
            builder=self,
            description=_DESCRIPTION,
            citation=_CITATION,
            license="MIT",
            features=tfds.features.FeaturesDict(features),
            supervised_keys=None if config.problems else ("board", "target"),
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        return {split: self._generate_examples(split) for split in _EXAMPLES}

    def _generate_examples(self, split: str) -> Iterator[tuple[str, dict[str, Any]]]:
        task = self.builder_config.task
        if self.builder_config.problems:
            for a, b in zip(*task.different_pairs(_PROBLEMS[split], split), strict=True):
                yield f"{a}_{b}", {"a": a, "b": b}
            return
        records = task.dataset_records(_EXAMPLES[split], split)
        for a, b, step, board, target in zip(*records.values(), strict=True):
            boards = {"board": one_hot(board, task.alphabet), "target": one_hot(target, task.alphabet)}
            yield f"{a}_{b}_{step}", {"a": a, "b": b, "step": step, **boards}


def builder(
    task: str | Task, *, problems: bool = False, data_dir: str | os.PathLike[str] | None = None
) -> tfds.core.DatasetBuilder:
    """The TFDS builder of any task, in any base: call its `download_and_prepare`, and then `as_dataset`.

    With `problems`, a record is one problem, for `expand`.
    """
    config = _config(built_in.task(task), problems)
    return ArithSteps(config=config.name if config.name in ArithSteps.builder_configs else config, data_dir=data_dir)
