"""What plain `fit` reaches on `arith_steps/mul7_problems`: the recipe's MLP, with no active learning."""

import tempfile
import time

import arith_zoo
from arith_zoo.tasks.built_in import BOARD_TASKS

CONFIG, EPOCHS, BATCH, RATE = "mul7_problems", 2, 256, 0.002


def measure() -> dict[str, object]:
    """Generate the dataset, train on it, and report the times and the wrong answers."""
    import keras
    import tensorflow_datasets as tfds

    from arith_zoo.datasets import expand
    from arith_zoo.engine.backend.devices import describe
    from arith_zoo.models.board.networks import build_network

    model = build_network(BOARD_TASKS["mul7"], [256] * 3, "sigmoid", seed=0)
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        problems = tfds.load(f"arith_steps/{CONFIG}", split="train", data_dir=folder)
        loaded = time.perf_counter()
        steps = expand(problems, "mul7", BATCH)
        rate = keras.optimizers.schedules.CosineDecay(RATE, EPOCHS * len(steps))
        model.compile(keras.optimizers.Adam(rate, epsilon=1e-10), "binary_crossentropy", jit_compile=True)
        model.fit(steps, epochs=EPOCHS, shuffle=False, verbose=2)
        seconds = time.perf_counter() - loaded
    return {
        "config": CONFIG,
        "problems": len(problems),
        "first_load_seconds": round(loaded - started, 1),
        "epochs": EPOCHS,
        "seconds": round(seconds),
        "hardware": describe(),
        **{split: arith_zoo.evaluate(model, "mul7", split=split)["whole_answer"] for split in ("validation", "test")},
    }
