"""The flag that brings in a user's own tasks, networks and layers."""

from absl import flags

from arith_zoo.core.storage import user_path
from arith_zoo.entries.own_code import OwnCode


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("module", None, "A Python file of yours to run first, for its tasks and layers.", values)


def code(values: flags.FlagValues, network: str | None = None) -> OwnCode:
    return OwnCode.read(None if values.module is None else user_path(values.module), network)
