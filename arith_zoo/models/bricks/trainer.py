"""How a brick is learned: from every input of its finite domain. There is nothing to hold out."""

import keras
import numpy as np
from keras import ops

from arith_zoo.core.digits import Tensor
from arith_zoo.engine.training.trainer import EpochLog, Trainer
from arith_zoo.models.bricks.networks import guarded, initialise
from arith_zoo.models.bricks.recipes import LearnedBrickRecipe
from arith_zoo.models.bricks.table import Brick

_BATCH = 100
_UPDATES_AN_EPOCH = 1000


def _cross_entropy(answers: Tensor, scores: Tensor) -> Tensor:
    return ops.sparse_categorical_crossentropy(answers, scores, from_logits=True)


class BrickTrainer(Trainer):
    def __init__(self, recipe: LearnedBrickRecipe, brick: Brick) -> None:
        self._seed = recipe.seed
        self._inputs = np.array(brick.every_input())
        self._answers = brick.reference(self._inputs)
        self.epochs = recipe.epochs
        self.model = initialise(recipe.key, recipe.seed)
        self.network = guarded(self.model)
        rate = keras.optimizers.schedules.CosineDecay(recipe.learning_rate, recipe.epochs * _UPDATES_AN_EPOCH)
        self.compile(keras.optimizers.Adam(rate), _cross_entropy)

    def run_epoch(self, epoch: int) -> EpochLog:
        count = _BATCH * _UPDATES_AN_EPOCH
        if len(self._inputs) <= _BATCH:
            drawn = np.arange(count) % len(self._inputs)
        else:
            # Every answer is drawn equally often: the selector's 0 has one input of 19,683.
            share = 1 / np.bincount(self._answers)[self._answers]
            drawn = np.random.default_rng([self._seed, epoch]).choice(len(share), count, p=share / share.sum())
        return self.fit(self._inputs[drawn].astype(np.float32), self._answers[drawn], _BATCH, epoch)
