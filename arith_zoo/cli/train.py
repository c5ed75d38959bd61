"""Train a recipe in a run folder. The same command resumes an unfinished run.

usage: arith-zoo train --recipe=mul7.active --out=runs/a [--seed=N] [--set=key=value] [--publish]

Every zoo name is a recipe. The folder then serves as a --model.
"""

import logging
from pathlib import Path

from absl import flags

from arith_zoo import recipes, runs, store
from arith_zoo.core.errors import InputError

log = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("recipe", None, "The recipe's name.", values)
    flags.DEFINE_string("out", None, "The run folder. Default: runs/RECIPE.", values)
    flags.DEFINE_integer("seed", None, "The seed of the weights and the examples.", flag_values=values)
    flags.DEFINE_multi_string("set", [], "Change one setting: key=value. Repeat it for more.", values)
    flags.DEFINE_bool("publish", False, "Make the finished run the recipe's zoo entry.", values)
    flags.DEFINE_bool("tensorboard", False, "Also write TensorBoard logs in the run folder.", values)


def run(values: flags.FlagValues) -> int:
    if values.recipe is None:
        raise InputError("train needs a --recipe, such as --recipe=mul7.active; arith-zoo list names them")
    recipe = recipes.resolve(values.recipe, values.set + ([] if values.seed is None else [f"seed={values.seed}"]))
    folder = Path(values.out or f"runs/{recipe.name}").expanduser()
    if values.publish:
        from arith_zoo.runtime.saved_model import require_tensorflow

        require_tensorflow()
    try:
        if not (values.publish and runs.is_finished(recipe, folder)):
            runs.train(recipe, folder, tensorboard=values.tensorboard)
    except (KeyboardInterrupt, OSError) as stop:
        if (folder / store.RUN).exists():
            stop.add_note(f"{folder} keeps the last finished epoch; repeat the command to resume.")
        raise
    if values.publish:
        from arith_zoo.publishing import publish

        log.info("Published %s", publish(folder))
    for label, result in store.card(folder).results.items():
        print(f"{label}: wrong on {result.wrong}")
    return 0
