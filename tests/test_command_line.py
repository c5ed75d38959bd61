import pytest
from conftest import ROOT, python

import arith_zoo


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["slove"], "Did you mean 'solve'"),
        (["solve", "2*3", "--modle=mul7.active"], "Did you mean '--model'"),
        (["solve", "2*3", "--model=mul7.activ"], "Did you mean 'mul7.active'"),
        (["solve", "2*3", "--model=no/such/run"], "not a folder"),
        (["solve", "4000*3", "--model=mul7.active"], "0..3162"),
        (["solve", "-4*3", "--model=mul7.active"], "long.multiply"),
        (["solve", "2.5*3", "--model=mul7.active"], "fraction"),
        (["solve", "2+3", "--model=mul7.active"], "long.add"),
        (["solve", "2*3*4", "--model=mul7.active"], "one operation"),
        (["solve", "2*3", "--show"], "needs a --model"),
        (["solve"], "one problem"),
        (["list", "extra"], "only flags"),
        (["train"], "needs a --recipe"),
        (["train", "--recipe=mul7.actve"], "Did you mean 'mul7.active'"),
        (["train", "--recipe=mul7.active", "--set=epoch=3"], "Did you mean 'epochs'"),
        (["train", "--recipe=mul7.active", "--set=epochs=many"], "whole number"),
        (["train", "--recipe=mul7.active", "--set=epochs"], "key=value"),
        (["train", "--recipe=mul7.active", "--set=curiosity=2"], "between 0 and 1"),
        (["train", "--recipe=mul7.active", "--seed", "-1"], "seed must be"),
        (["evaluate"], "needs a --model"),
        (["evaluate", "--model=add7.active", "--count=0"], "count must be"),
        (["evaluate", "--model=add7.active", "--count=x"], "--count"),
        (["evaluate", "--model=add7.active", "--split=tset"], "Did you mean 'test'"),
        (["evaluate", "--model=add7.active", "--digits=8"], "within the domain"),
        (["evaluate", "--model=add7.active", "--exhaustive"], "limited to"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_gets_a_message_naming_the_cause(refused, arguments, cause):
    assert cause in refused(*arguments)


def test_import_help_and_list_load_no_framework():
    script = """
import sys, arith_zoo
from arith_zoo.cli import COMMANDS, main
assert not any(main(arguments) for arguments in [["--help"], ["list"], *([name, "--help"] for name in COMMANDS)])
assert not {"tensorflow", "keras", "jax"} & set(sys.modules)
"""
    out = python("-c", script).stdout
    assert all(name in out for name in arith_zoo.names())


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_the_scripts_are_the_subcommands(cli, command):
    assert python(ROOT / f"{command}.py", "--help").stdout == cli(command, "--help").out
