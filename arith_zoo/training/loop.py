"""The training loop: resume, run an epoch, checkpoint."""

import math
import time
from pathlib import Path

import numpy as np
from tqdm import tqdm

from arith_zoo.core.errors import InputError
from arith_zoo.training.checkpoint import Progress, load_checkpoint, save_checkpoint
from arith_zoo.training.course import Course

CHECKPOINT = "checkpoint.npz"


def run_course(course: Course, folder: Path, label: str) -> Progress:
    checkpoint = folder / CHECKPOINT
    course.trainer.optimizer.build(course.trainer.trainable_variables)
    progress = Progress()
    if checkpoint.exists():
        progress = load_checkpoint(checkpoint, course.trainer)
        course.resume_after(progress.history[-1])
    done = len(progress.history)
    with tqdm(range(done, course.epochs), desc=label, unit="epoch", initial=done, total=course.epochs) as bar:
        for epoch in bar:
            started = time.monotonic()
            row = course.run_epoch(epoch)
            if not (math.isfinite(row["loss"]) and all(np.isfinite(w).all() for w in course.network.get_weights())):
                raise InputError(
                    f"the loss or a weight is not finite in epoch {epoch + 1}; {folder} keeps the state before it."
                    " Try a lower learning_rate in a new folder."
                )
            progress.history.append({"epoch": epoch + 1, **row})
            progress.seconds += time.monotonic() - started
            save_checkpoint(checkpoint, course.trainer, progress)
            bar.set_postfix({name: row[name] for name in row if name == "loss" or name.startswith("val_")})
    return progress
