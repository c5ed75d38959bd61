"""Names that users' programs and files hold. The modules behind them may move, and these must not."""

import pkgutil
import re

import keras
import pytest
from conftest import ROOT

import arith_zoo
from arith_zoo.entries import store

IN_HARNESS_TASKS = [
    "arith_zoo.evaluation.harness_scoring.process_results",
    "arith_zoo.evaluation.harness_scoring.process_reversed_results",
]


def test_every_dotted_name_in_the_manual_and_in_a_harness_task_exists():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("datasets/*/*.md")]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages if page.name != "CHANGELOG.md")
    names = set(re.findall(r"\barith_zoo(?:\.\w+)+", manual))
    assert {"arith_zoo.datasets", "arith_zoo.core.errors.InputError", "arith_zoo.playground.recording"} <= names
    for name in [*names, *IN_HARNESS_TASKS]:
        pkgutil.resolve_name(name)


@pytest.mark.parametrize("name", arith_zoo.__all__)
def test_no_module_can_take_the_place_of_a_public_name(name):
    assert callable(getattr(arith_zoo, name))
    assert name not in {module.name for module in pkgutil.iter_modules(arith_zoo.__path__)}


def test_a_saved_layer_keeps_its_registered_name():
    store.entry("long.add").register_layers()
    assert issubclass(keras.saving.get_registered_object("arith_zoo>LongWiring"), keras.Layer)
