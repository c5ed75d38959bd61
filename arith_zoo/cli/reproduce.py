"""Repeat the papers' experiments and our comparisons, and write their results, tables and figures.

usage: arith-zoo reproduce [EXPERIMENT ...] [--out=FOLDER]
       arith-zoo reproduce [EXPERIMENT ...] --retrain [--seeds=0,1,2] [--scheduler=ADDRESS]

With no name, or `all`, it does every experiment. It measures the published weights and any runs that are finished.
--retrain first trains the experiment's runs from scratch, which takes hours; the same command resumes them.
"""

from absl import flags

from arith_zoo.cli import jobs
from arith_zoo.core.errors import InputError, look_up, needs_extra
from arith_zoo.core.storage import user_path
from arith_zoo.entries.own_code import OwnCode
from arith_zoo.reproduction import EXPERIMENTS, running

TAKES_WORDS = True

__doc__ += "\n" + "\n".join(f"  {name:<13}{each.title}" for name, each in EXPERIMENTS.items())


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("out", "docs/reproduction", "The folder to write in. Default: docs/reproduction.", values)
    flags.DEFINE_string("runs", "runs/reproduce", "The folder of the runs. Default: runs/reproduce.", values)
    flags.DEFINE_bool("retrain", False, "Train the experiment's models from scratch.", values)
    flags.DEFINE_list("seeds", None, "The seeds of the runs. Default: the experiment's own.", values)
    flags.DEFINE_multi_string("set", [], "Change one setting of every run: key=value. Repeat it for more.", values)
    jobs.define(values)


def run(values: flags.FlagValues, *names: str) -> int:
    chosen = [look_up("experiment", name, EXPERIMENTS) for name in dict.fromkeys(names) if name != "all"]
    if not names or "all" in names:
        chosen = list(EXPERIMENTS.values())
    if jobs.asked_for(values) and not values.retrain:
        raise InputError("--scheduler and --workers spread the training, so they need --retrain")
    out, parent = user_path(values.out), user_path(values.runs)

    # Whatever can be refused is refused before the hours of training.
    plans = {each.name: running.planned(each, parent, values.seeds, values.set) for each in chosen}
    for experiment in chosen:
        running.earlier_runs(experiment, out, values.set)
        if experiment.draw:
            with needs_extra("pictures"):
                import matplotlib  # noqa: F401
    out.mkdir(parents=True, exist_ok=True)

    if values.retrain:
        try:
            runs = {folder: recipe for plan in plans.values() for folder, recipe in plan.items()}
            jobs.finish(values, runs, OwnCode())
        except (KeyboardInterrupt, OSError) as stop:
            stop.add_note(f"{parent} keeps the last checkpoints; repeat the command to resume.")
            raise
    for experiment in chosen:
        print(running.record(experiment, out, plans[experiment.name], values.set), flush=True)
    return 0
