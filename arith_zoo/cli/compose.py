"""Wire an integer program from frozen, proved scans, or find its formula from examples.

usage: arith-zoo compose --formula="a * b % c" --out=FOLDER [--lean=FILE] [--json]
       arith-zoo compose --program=FILE --out=FOLDER [--bricks=NAME:RUN,...]
       arith-zoo compose --examples=FILE --out=FOLDER [--minutes=1]

Nothing is trained. The folder then serves as a --model, or as a brick of another composition.
The verdict is "proved", or "not found" if no formula fits the examples, which exits with 1.
"""

import json
import logging
from typing import TYPE_CHECKING, Any

from absl import flags

from arith_zoo.cli.options import own, theorem
from arith_zoo.composition import composing
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.storage import user_path
from arith_zoo.entries import store

if TYPE_CHECKING:
    from arith_zoo.models.composed.solver import ComposedSolver

log = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("formula", None, "A formula in a, b, c and so on, as Python means it.", values)
    flags.DEFINE_string(
        "program", None, "A Python file of defs, the last of which is the program. It is not run.", values
    )
    flags.DEFINE_string("examples", None, "A file of operands and answers, whose formula is searched for.", values)
    flags.DEFINE_string("columns", None, "Which columns of the examples to read, as in a:x,b:y,answer:z.", values)
    text = f"The most time for the search for a formula. Default: {composing.MINUTES:g}."
    flags.DEFINE_float("minutes", composing.MINUTES, text, flag_values=values)
    flags.DEFINE_list("bricks", None, "Proved runs that the program may call, as in step:runs/a,times:runs/b.", values)
    flags.DEFINE_string("out", None, "The run folder.", values)
    theorem.define(values)
    flags.DEFINE_bool("json", False, "Print the result as JSON.", values)
    own.define(values)


def run(values: flags.FlagValues) -> int:
    if values.out is None or sum(values[name].present > 0 for name in ("formula", "program", "examples")) != 1:
        raise InputError("compose needs an --out folder, and one of --formula=TEXT, --program=FILE and --examples=FILE")
    if values.examples is None and (values["columns"].present or values["minutes"].present):
        raise InputError("--columns and --minutes go with --examples")
    lean = theorem.path(values)
    program = values.formula if values.program is None else user_path(values.program)
    # A brick's own layers must be defined before it is loaded.
    own.code(values).tasks()
    search = {name: values[name].value for name in ("examples", "columns", "minutes")}
    solver = composing.compose(program, values.out, bricks=_bricks(values.bricks or []), **search)

    result: dict[str, Any] = {"verdict": solver.verdict, "law": solver.law, "explanation": solver.explanation}
    if not isinstance(solver, composing.NothingFound):
        result |= _about(solver, values.out)
    print(json.dumps(result) if values.json else _report(result))
    theorem.write(lean, result["verdict"], solver)
    return int(result["verdict"] != "proved")


def _bricks(items: list[str]) -> dict[str, str]:
    bricks = {}
    for item in items:
        name, _, run_name = (part.strip() for part in item.partition(":"))
        if not run_name or name in bricks:
            raise InputError(f"--bricks gives each run a name of its own, as in step:runs/a; got {excerpt(item)}")
        bricks[name] = run_name
    return bricks


def _about(solver: "ComposedSolver", folder: str) -> dict[str, Any]:
    card = store.card(user_path(folder))
    return {
        "operands": solver.linked.program.operands,
        "networks": list(solver.scans),
        "parameters": card.parameters,
        "results": {label: result.wrong.to_json() for label, result in card.results.items()},
    }


def _report(result: dict[str, Any]) -> str:
    law = result["law"] or "none"
    lines = [f"verdict: {result['verdict']}", f"law:\n{law}" if "\n" in law else f"law: {law}"]
    if "networks" in result:
        lines.append(f"operands: {', '.join(result['operands'])}")
        lines.append(f"wired from: {', '.join(result['networks']) or 'no network'}")
        lines += [f"{label}: wrong on {rate['k']:,} of {rate['n']:,}" for label, rate in result["results"].items()]
    return "\n".join(filter(None, [*lines, result["explanation"]]))
