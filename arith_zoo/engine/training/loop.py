"""The training loop: resume, run an epoch, checkpoint."""

import logging
import math
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from tqdm import tqdm

from arith_zoo.core.errors import InputError
from arith_zoo.core.storage import CHECKPOINT
from arith_zoo.engine.training.checkpoint import TrainingProgress, load_checkpoint, save_checkpoint
from arith_zoo.engine.training.events import event_log
from arith_zoo.engine.training.trainer import Trainer

log = logging.getLogger(__name__)


def run_training(
    trainer: Trainer, folder: Path, label: str, *, tensorboard: bool, pause_after: float
) -> TrainingProgress:
    checkpoint = folder / CHECKPOINT
    progress = TrainingProgress()
    if checkpoint.exists():
        progress = load_checkpoint(checkpoint, trainer.model)
        trainer.resume_after(progress.history[-1])
    done, pause_at = len(progress.history), progress.seconds + pause_after
    if done:
        log.info("Resuming after epoch %d of %d", done, trainer.epochs)
    with (
        event_log(folder / "tensorboard", progress.history) if tensorboard else nullcontext() as log_row,
        tqdm(range(done, trainer.epochs), desc=label, unit="epoch", initial=done, total=trainer.epochs) as bar,
    ):
        for epoch in bar:
            if trainer.is_finished(progress.history):
                break
            started = time.monotonic()
            row = trainer.run_epoch(epoch)
            if not (math.isfinite(row["loss"]) and all(np.isfinite(w).all() for w in trainer.network.get_weights())):
                raise InputError(
                    f"the loss or a weight is not finite in epoch {epoch + 1}; {folder} keeps the state before it."
                    " Try a lower learning_rate in a new folder."
                )
            progress.history.append({"epoch": epoch + 1, **row})
            progress.seconds += time.monotonic() - started
            save_checkpoint(checkpoint, trainer.model, progress)
            if log_row:
                log_row(progress.history[-1])
            bar.set_postfix({name: row[name] for name in row if name == "loss" or name.startswith("val_")})
            if progress.seconds >= pause_at:
                break
    return progress
