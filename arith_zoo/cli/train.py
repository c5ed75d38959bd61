"""Train a recipe in a run folder. The same command resumes an unfinished run.

usage: arith-zoo train --recipe=mul7.active --out=runs/a [--seed=N] [--set=key=value] [--publish]
       arith-zoo train --recipe=mul7.active --out=runs/sweep --seeds=0,1,2 [--scheduler=ADDRESS]

Every zoo name is a recipe. The folder then serves as a --model.
"""

import logging
from pathlib import Path

from absl import flags

from arith_zoo.cli import jobs
from arith_zoo.core.errors import InputError
from arith_zoo.entries import recipes, store
from arith_zoo.workflows import runs

log = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("recipe", None, "The recipe's name.", values)
    flags.DEFINE_string("out", None, "The run folder. Default: runs/RECIPE.", values)
    flags.DEFINE_integer("seed", None, "The seed of the weights and the examples.", flag_values=values)
    flags.DEFINE_list("seeds", None, "Train a run for each of these seeds, in OUT/seed-N.", values)
    flags.DEFINE_multi_string("set", [], "Change one setting: key=value. Repeat it for more.", values)
    flags.DEFINE_bool("publish", False, "Make the finished run the recipe's zoo entry.", values)
    flags.DEFINE_bool("tensorboard", False, "Also write TensorBoard logs in the run folder.", values)
    jobs.define(values)


def run(values: flags.FlagValues) -> int:
    if values.recipe is None:
        raise InputError("train needs a --recipe, such as --recipe=mul7.active; arith-zoo list names them")
    folder = Path(values.out or f"runs/{values.recipe}").expanduser()
    try:
        (_one if values.seeds is None else _sweep)(values, folder)
    except (KeyboardInterrupt, OSError) as stop:
        if (folder / store.RUN).exists() or any(folder.glob(f"seed-*/{store.RUN}")):
            stop.add_note(f"{folder} keeps the last checkpoint; repeat the command to resume.")
        raise
    return 0


def _one(values: flags.FlagValues, folder: Path) -> None:
    recipe = recipes.resolve(values.recipe, values.set + ([] if values.seed is None else [f"seed={values.seed}"]))
    if jobs.asked_for(values):
        raise InputError("--scheduler and --workers spread a sweep, so they need --seeds")
    if values.publish:
        from arith_zoo.runtime.saved_model import require_tensorflow

        require_tensorflow()
    if not (values.publish and runs.is_finished(recipe, folder)):
        runs.train(recipe, folder, tensorboard=values.tensorboard)
    if values.publish:
        from arith_zoo.workflows.publishing import publish

        log.info("Published %s", publish(folder))
    card = store.card(folder)
    for label, result in card.results.items():
        print(f"{label}: wrong on {result.wrong}")
    if card.certificate:
        print(f"The certificate {'holds' if card.certificate['holds'] else 'fails; arith-zoo verify says where'}.")


def _sweep(values: flags.FlagValues, parent: Path) -> None:
    if values.seed is not None or values.publish or values.tensorboard or not values.seeds:
        raise InputError("--seeds takes one or more seeds, and goes without --seed, --publish and --tensorboard")
    if (parent / store.RUN).exists():
        raise InputError(f"{parent} holds a single run; choose another folder for a sweep")
    seeded = [recipes.resolve(values.recipe, [*values.set, f"seed={seed}"]) for seed in values.seeds]
    sweep = {parent / f"seed-{vars(recipe)['seed']}": recipe for recipe in seeded}
    jobs.finish(values, sweep)
    for folder in sweep:
        card = store.card(folder)
        print(f"{folder}: {card.status}, wrong on {card.headline.wrong}")
