"""Answer a problem.

usage: arith-zoo solve "(2-15)*4"
       arith-zoo solve "2873*1946" --model=mul7.active --show

The answer is the last line. It is None where a network left no readable answer.
"""

from absl import flags

from arith_zoo import store
from arith_zoo.calculator import calculate, result_of
from arith_zoo.core.digits import to_text
from arith_zoo.core.errors import InputError
from arith_zoo.expressions import parse_problem

TAKES_WORDS = True


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "A zoo name or a run folder. Default: the exact circuits.", values)
    flags.DEFINE_bool("show", False, "Draw the network's board above the answer.", values)


def run(values: flags.FlagValues, *words: str) -> int:
    if len(words) != 1:
        raise InputError('solve takes one problem, in quotes: arith-zoo solve "2873*1946"')
    if values.model is not None:
        answer = _ask_model(values, words[0])
    elif values.show:
        raise InputError("--show needs a --model that works on a board, such as mul7.active")
    else:
        answer = calculate(words[0])
    print(None if answer is None else to_text(answer))
    return 0


def _ask_model(values: flags.FlagValues, text: str) -> int | None:
    a, symbol, b = parse_problem(text)
    recipe = store.card(values.model).recipe
    # These refusals come before the seconds that loading Keras takes.
    recipe.domain.require_symbol(recipe.name, symbol)
    recipe.domain.check(recipe.name, ([a], [b]))
    solver = store.load(values.model)
    if values.show:
        print(solver.show(a, b))
    return result_of(symbol, solver.solve([a], [b])[0])
