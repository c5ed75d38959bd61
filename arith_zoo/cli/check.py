"""Check this machine's device: the certificates, a sample of every entry, and a short training run.

usage: arith-zoo check [--count=N]

The exit status is 1 if anything disagrees with the cards.
"""

import time

from absl import flags

from arith_zoo.cli.verify import report
from arith_zoo.entries import dispatch, store
from arith_zoo.evaluation.verification import certified_names, remeasure

_TRAINING = ("mul7.active", ["epochs=3", "epoch_examples=51200"])


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_integer("count", 1000, "How many problems to try on each entry.", lower_bound=1, flag_values=values)


def run(values: flags.FlagValues) -> int:
    from arith_zoo.engine.backend import devices

    devices.announce()
    outcomes = [report(certified_names())]
    for name in store.names():
        found, agrees = remeasure(store.load(name), store.card(name).headline, values.count)
        print(
            f"{name:<26}wrong on {found.k:,} of {found.n:,}: {'as' if agrees else 'NOT as'} its card says", flush=True
        )
        outcomes.append(agrees)
    outcomes.append(_train_briefly())
    print(f"{devices.describe()}: {'every check passed' if all(outcomes) else 'FAILED'}")
    return int(not all(outcomes))


def _train_briefly() -> bool:
    from arith_zoo.engine.backend.devices import training_scope

    with training_scope():
        trainer = dispatch.entry(dispatch.resolve(*_TRAINING)).begin({})
    # The first epoch includes compiling.
    first, started = trainer.run_epoch(0), time.perf_counter()
    *_, last = map(trainer.run_epoch, range(1, trainer.epochs))
    speed = (last["examples"] - first["examples"]) / (time.perf_counter() - started)
    print(f"Training {_TRAINING[0]}: {speed:,.0f} examples a second; loss {first['loss']:.2f}, then {last['loss']:.2f}")
    return bool(last["loss"] < first["loss"])
