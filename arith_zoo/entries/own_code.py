"""A user's Python file of tasks, networks and layers. Only a flag names it: a stored run never does."""

import sys
from dataclasses import dataclass
from functools import cache
from importlib.abc import SourceLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from arith_zoo.core.errors import InputError, look_up, unknown
from arith_zoo.engine.entry import Builder, Entry
from arith_zoo.engine.training.recipe import Recipe, StepRecipe
from arith_zoo.entries import dispatch
from arith_zoo.tasks import built_in
from arith_zoo.tasks.task import Task


@dataclass(frozen=True)
class OwnCode:
    """A user's file. It holds the file's text, so it can be sent to a worker that lacks the file."""

    file: str | None = None
    source: bytes = b""
    network: str | None = None
    """The name of the file's function that builds the network."""

    @classmethod
    def read(cls, file: Path | None, network: str | None = None) -> "OwnCode":
        if file is None:
            if network:
                raise InputError("--network names a function of a --module, such as --module=mine.py")
            return cls()
        if not file.is_file():
            raise InputError(f"--module is a Python file, and there is none at {str(file)[:200]}")
        return cls(str(file.resolve()), file.read_bytes(), network)

    def _variables(self) -> dict[str, object]:
        return vars(_run(self.file, self.source)) if self.file else {}

    def tasks(self) -> list[Task]:
        """The user's own tasks: those that the file's variables hold and that are not built in."""
        tasks = [value for value in self._variables().values() if isinstance(value, Task)]
        return [task for task in tasks if not built_in.is_built_in(task)]

    def task(self, name: str, base: int | None = None) -> Task:
        """The file's task of that name, or else the built-in one."""
        own = [task for task in self.tasks() if task.name == name]
        if not own and name not in built_in.TASKS:
            raise unknown("task", name, [*(task.name for task in self.tasks()), *built_in.TASKS])
        return built_in.task(min(own, key=lambda task: task.base != base) if own else name, base)

    def _builder(self) -> Builder | None:
        if self.network is None:
            return None
        functions: dict[str, Builder] = {name: value for name, value in self._variables().items() if callable(value)}
        return look_up("network", self.network, functions)

    def entry(self, recipe: Recipe) -> Entry[Any]:
        task = self.task(recipe.task, recipe.base) if isinstance(recipe, StepRecipe) else None
        return dispatch.entry(recipe, task, self._builder())


class _Source(SourceLoader):
    """Loads a module from text in memory."""

    def __init__(self, file: str, source: bytes) -> None:
        self._file, self._source = file, source

    def get_filename(self, fullname: str) -> str:
        return self._file

    def get_data(self, path: str) -> bytes:
        if path != self._file:
            raise OSError("there is no compiled copy")
        return self._source


@cache
def _run(file: str, source: bytes) -> ModuleType:
    """Run the file as an import, so that its `if __name__ == "__main__"` block is skipped."""
    path = Path(file)
    spec = spec_from_loader(f"arith_zoo_module_{path.stem}", loader := _Source(file, source))
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    # As for a script, the files beside it can be imported.
    sys.path.append(str(path.parent))
    loader.exec_module(module)
    return module
