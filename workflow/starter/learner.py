"""A learner in plain Python. The config sets its fields."""

from dataclasses import dataclass

import numpy as np

import opgd


@dataclass(frozen=True, kw_only=True)
class Probe(opgd.BatchLearner):
    """Try actions around the current one, fit a plane to each agent's losses, and step downhill."""

    step: float = 0.5
    radius: float = 1.0
    batch: int = 50

    def ask(self, run):
        moves = run.rng.uniform(-self.radius, self.radius, (self.batch, run.game.size))
        return run.game.project(run.x + moves)

    def tell(self, run, actions, data):
        plane = np.column_stack([actions, np.ones(len(actions))])
        gradient = np.zeros(run.game.size)
        for i, own in enumerate(run.game.slices):
            losses = run.game.loss(i, actions, data[:, i])
            gradient[own] = np.linalg.lstsq(plane, losses)[0][own]
        run.x = run.game.project(run.x - self.step / run.t * gradient)
