"""The learners that work on batches, against NumPy versions written for one game."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import opgd
from benchmarks import numpy_loops as loops
from benchmarks.timing import Case, seconds
from opgd.games import classification

SAMPLES, BATCH, HISTORY = 20_000, 100, 200
VECTORISED = "NumPy, vectorised over each batch"
rng = np.random.default_rng(0)


def per_seed(game, learner, seeds):
    opgd.simulate(game, learner, samples=SAMPLES)
    options = {"samples": SAMPLES, "seeds": seeds, "workers": 1}
    return seconds(lambda: opgd.simulate(game, learner, **options)) / seeds


@dataclass(frozen=True, kw_only=True)
class Descent(opgd.BatchLearner):
    """RSGM on batches, as a user would write it."""

    def ask(self, run):
        return np.tile(run.x, (BATCH, 1))

    def tell(self, run, actions, data):
        own = [run.game.gradients(i, actions, data[:, i])[0] for i in range(run.game.agents)]
        run.x = run.game.project(run.x - np.hstack(own).mean(axis=0) / (run.t + 10))


def descent_over_samples():
    """The same on the linear game, with one draw and one gradient at a time."""
    x = rng.random(2)
    for t in range(1, SAMPLES // BATCH + 1):
        total = np.zeros(2)
        for _ in range(BATCH):
            z = loops.LinearGame.mean(x) + 0.2 * rng.standard_normal(2)
            total += loops.LinearGame.gradient(x, z)
        x = np.clip(x - total / BATCH / (t + 10), 0, 1)
    return x


def perf_gd():
    """On the linear game."""
    rounds = SAMPLES // BATCH
    x, actions, means = rng.random(2), np.empty((rounds, 2)), np.empty((rounds, 2))
    for t in range(rounds):
        z = loops.LinearGame.mean(x) + 0.2 * rng.standard_normal((BATCH, 2))
        actions[t], means[t], past = x, z.mean(axis=0), slice(max(t - HISTORY, 0), t)
        slopes = np.zeros(2)
        if t >= 2:
            slopes = np.linalg.lstsq(actions[past] - x, means[past] - means[t])[0].diagonal()
        x = np.clip(x - (2 * x - slopes) / (t + 2), 0, 1)
    return x


def two_stage_classifier(table):
    """On strategic classification, solving once with SciPy's L-BFGS."""
    from scipy.optimize import minimize

    size, moved, half = classification.FEATURES, classification.MOVABLE, SAMPLES // 2
    points, data = rng.uniform(-1, 1, (half, size)), table[rng.integers(len(table), size=half)]
    data[:, :moved] -= classification.SHIFT * points[:, :moved]
    slopes = np.linalg.lstsq(np.column_stack([points, np.ones(half)]), data)[0][:-1]
    base = table[rng.integers(len(table), size=half)]

    def risk(x):
        z = base + x @ slopes
        score, label = z[:, :size] @ x, z[:, size]
        residual = 1 / (1 + np.exp(-score)) - label
        by_data = np.append(residual.mean() * x, -score.mean())
        gradient = residual @ z[:, :size] / half + slopes @ by_data + classification.RIDGE * x
        value = np.mean(np.logaddexp(0, score) - label * score) + classification.RIDGE / 2 * x @ x
        return value, gradient

    return minimize(risk, np.zeros(size), jac=True, method="L-BFGS-B", bounds=[(-1, 1)] * size).x


def two_stage_linear():
    """On the linear game, by projected gradient steps on the mean of the base sample."""
    points = rng.random((SAMPLES // 2, 2))
    data = loops.LinearGame.mean(points) + 0.2 * rng.standard_normal(points.shape)
    slopes = np.linalg.lstsq(np.column_stack([points, np.ones(len(points))]), data)[0].diagonal()
    x = np.full(2, 0.5)
    base = (loops.LinearGame.mean(x) + 0.2 * rng.standard_normal(points.shape)).mean(axis=0)
    for _ in range(50):
        x = np.clip(x - 0.25 * (loops.LinearGame.gradient(x, base) - slopes), 0, 1)
    return x


def cases() -> Iterator[Case]:
    linear, classifier = opgd.games.linear(), opgd.games.strategic_classification()
    case = "a plain-Python learner, batches of 100"
    yield (
        case,
        "NumPy loop over samples",
        per_seed(linear, Descent(), 20),
        seconds(descent_over_samples),
    )
    ours = per_seed(linear, opgd.PerfGD(step_size=opgd.PowerLaw(1, 1)), 100)
    yield "PerfGD, linear game", VECTORISED, ours, seconds(perf_gd)
    once = opgd.TwoStage(batch=SAMPLES)
    yield "TwoStage, linear game", VECTORISED, per_seed(linear, once, 50), seconds(two_stage_linear)
    table = classification.applicants()
    baseline = seconds(lambda: two_stage_classifier(table))
    yield "TwoStage, strategic classification", VECTORISED, per_seed(classifier, once, 20), baseline
    baseline = seconds(lambda: loops.linear_opgd(loops.LinearGame, SAMPLES // 2, rng))
    for name in ("linear", "cosine", "logit3", "logit8", "cournot"):
        ours = per_seed(getattr(opgd.games, name)(), opgd.AdaptiveOPGD(), 5)
        yield f"AdaptiveOPGD, {name}", "NumPy loop of linear OPGD", ours, baseline
