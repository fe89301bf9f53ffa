"""The papers' pseudocode in plain NumPy, sharing no code with the library.

Each learner is a generator of the joint action after every step, on a `Problem` with a box of
actions. It takes its draws in the library's order: the start, and then in each step the
exploration points or perturbation, the data there, and the data at the played actions.
Schedules are functions of t, which counts from 1.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass
class Problem:
    low: np.ndarray
    high: np.ndarray
    own: list[slice]
    sample: Callable  # (i, x, rng) -> a vector
    loss: Callable  # (i, x, z)
    gradients: Callable  # (i, x, z) -> in the own action, in z
    jacobian: Callable | None = None  # (i, x) -> a matrix with a column for each coordinate
    start: np.ndarray | None = None

    def uniform(self, rng):
        return self.low + (self.high - self.low) * rng.random(len(self.low))

    def first(self, rng):
        return self.uniform(rng) if self.start is None else self.start.copy()

    def observe(self, x, rng):
        return [self.sample(i, x, rng) for i in range(len(self.own))]

    def descend(self, x, step, gradients, jacobians):
        """Equation (4.2)."""
        parts = zip(self.own, gradients, jacobians, strict=True)
        field = [by_x + jacobian[:, own].T @ by_z for own, (by_x, by_z), jacobian in parts]
        return np.clip(x - step * np.concatenate(field), self.low, self.high)

    def true_gradients(self, x, data):
        return [self.gradients(i, x, z) for i, z in enumerate(data)]


def first_steps(learner, steps):
    return np.array(list(itertools.islice(learner, steps)))


# A kernel maps (x, centres) to its values and to its gradients in x, a row for each centre.


def gaussian(bandwidth):
    def kernel(x, centres):
        gaps = (x - centres) / bandwidth
        values = np.exp(-0.5 * np.sum(gaps**2, axis=1))
        return values, -values[:, None] * gaps / bandwidth

    return kernel


BERNOULLI = {
    1: [1, -1, 1 / 6],
    2: [1, -2, 1, 0, -1 / 30],
    3: [1, -3, 5 / 2, 0, -1 / 2, 0, 1 / 42],
    4: [1, -4, 14 / 3, 0, -7 / 3, 0, 2 / 3, 0, -1 / 30],
}


def spline(order, scale):
    polynomial = (-1) ** (order - 1) * scale * np.array(BERNOULLI[order])

    def kernel(x, centres):
        gaps = (x - centres) % 1
        factors, slopes = np.polyval(polynomial, gaps), np.polyval(np.polyder(polynomial), gaps)
        others = [np.delete(factors, k, axis=1).prod(axis=1) for k in range(len(x))]
        return factors.prod(axis=1), slopes * np.transpose(others)

    return kernel


class LeastSquares:
    """Equation (3.3), on u itself or on ((u − centre) / spread, 1)."""

    def __init__(self, step, centre=None, spread=1.0):
        self.step, self.centre, self.spread, self.matrix = step, centre, spread, None

    def learn(self, u, y, t):
        features = u if self.centre is None else np.append((u - self.centre) / self.spread, 1)
        if self.matrix is None:
            self.matrix = np.zeros((len(y), len(features)))
        self.matrix = self.matrix - self.step(t) * np.outer(self.matrix @ features - y, features)

    def jacobian(self, x):
        return self.matrix[:, : len(x)] / self.spread


class KernelRidge:
    """Equations (3.5) and (3.7)."""

    def __init__(self, kernel, step, ridge):
        self.kernel, self.step, self.ridge, self.centres = kernel, step, ridge, None

    def learn(self, u, y, t):
        if self.centres is None:
            self.centres, self.weights = np.zeros((0, len(u))), np.zeros((0, len(y)))
        residual = self.kernel(u, self.centres)[0] @ self.weights - y
        shrunk = (1 - self.step(t) * self.ridge(t)) * self.weights
        self.weights = np.vstack([shrunk, -self.step(t) * residual])
        self.centres = np.vstack([self.centres, u])

    def jacobian(self, x):
        return self.weights.T @ self.kernel(x, self.centres)[1]


def opgd(problem, rng, step, new_model, new_loss_model=None):
    """Algorithms 1 and 2 or, with a model of the loss, equation (3.8)."""
    agents = range(len(problem.own))
    models = [new_model() for _ in agents]
    losses = [new_loss_model() for _ in agents] if new_loss_model else None
    x = problem.first(rng)
    for t in itertools.count(1):
        for i, u in enumerate([problem.uniform(rng) for _ in agents]):
            y = problem.sample(i, u, rng)
            models[i].learn(u, y, t)
            if losses:
                losses[i].learn(np.append(u, y), [problem.loss(i, u, y)], t)
        data = problem.observe(x, rng)
        if losses:
            slopes = [losses[i].jacobian(np.append(x, data[i]))[0] for i in agents]
            gradients = [(slopes[i][problem.own[i]], slopes[i][len(x) :]) for i in agents]
        else:
            gradients = problem.true_gradients(x, data)
        x = problem.descend(x, step(t), gradients, [model.jacobian(x) for model in models])
        yield x


def sgm(problem, rng, step, repeated=False):
    """With `repeated`, RSGM."""
    x = problem.first(rng)
    for t in itertools.count(1):
        data = problem.observe(x, rng)
        jacobians = [
            np.zeros((len(z), len(x))) if repeated else problem.jacobian(i, x)
            for i, z in enumerate(data)
        ]
        x = problem.descend(x, step(t), problem.true_gradients(x, data), jacobians)
        yield x


def agm(problem, rng, step, model_step, perturbation):
    x, matrices = problem.first(rng), None
    for t in itertools.count(1):
        u = perturbation * rng.standard_normal(len(x))
        data, perturbed = problem.observe(x, rng), problem.observe(x + u, rng)
        matrices = matrices or [np.zeros((len(z), len(x))) for z in data]
        x = problem.descend(x, step(t), problem.true_gradients(x, data), matrices)
        for a, z, q in zip(matrices, data, perturbed, strict=True):
            a += model_step(t) * np.outer(q - z - a @ u, u)
        yield x


def _directions(problem, rng):
    v = rng.standard_normal(len(problem.low))
    return np.concatenate([v[own] / np.linalg.norm(v[own]) for own in problem.own])


def _one_point_gradient(problem, rng, x, v, delta):
    played = x + delta * v
    return np.concatenate(
        [
            len(v[own]) / delta * problem.loss(i, played, problem.sample(i, played, rng)) * v[own]
            for i, own in enumerate(problem.own)
        ]
    )


def derivative_free(problem, rng, step, radius):
    x = problem.first(rng)
    for t in itertools.count(1):
        v, delta = _directions(problem, rng), radius(t)
        inner = problem.low + delta, problem.high - delta
        x = np.clip(x, *inner)
        x = np.clip(x - step(t) * _one_point_gradient(problem, rng, x, v, delta), *inner)
        yield x


def dfo(problem, rng, step, radius, forgetting, mixing):
    """DFO(λ); a chain keeps its state in `problem.sample`."""
    x = problem.first(rng)
    for k in itertools.count(1):
        u, delta = _directions(problem, rng), radius(k)
        inner = problem.low + delta, problem.high - delta
        x = np.clip(x, *inner)
        length = max(1, math.floor(round(2 * math.log(1 + k, 1 / max(mixing, forgetting)), 9)))
        for m in range(1, length + 1):
            gradient = _one_point_gradient(problem, rng, x, u, delta)
            x = np.clip(x - step(k) * forgetting ** (length - m) * gradient, *inner)
            yield x


def perf_gd(problem, rng, step, batch, history, warm_up):
    x, actions, means = problem.first(rng), [], []
    for t in itertools.count():
        data = [problem.observe(x, rng) for _ in range(batch)]
        mean = np.mean(data, axis=0)
        jacobians = np.zeros((*mean.shape, len(x)))
        if t >= warm_up:
            moves, changes = np.array(actions[-history:]) - x, np.array(means[-history:]) - mean
            jacobians = np.einsum("ks,sir->irk", np.linalg.pinv(moves), changes)
        actions.append(x)
        means.append(mean)
        each = [problem.true_gradients(x, row) for row in data]
        averaged = [
            [np.mean([g[i][k] for g in each], axis=0) for k in (0, 1)] for i in range(len(mean))
        ]
        yield (x := problem.descend(x, step, averaged, jacobians))


def frozen_equilibrium(problem, x, data_at, jacobians):
    """By small gradient steps. `data_at(x)` gives each agent's rows of data."""
    for _ in range(100):
        gradients = []
        for i, rows in enumerate(data_at(x)):
            parts = zip(*(problem.gradients(i, x, z) for z in rows), strict=True)
            gradients.append([np.mean(part, axis=0) for part in parts])
        x = problem.descend(x, 0.2, gradients, jacobians)
    return x


def rrm(problem, rng, batch):
    x = problem.first(rng)
    while True:
        data = np.array([problem.observe(x, rng) for _ in range(batch)]).swapaxes(0, 1)
        unmoved = np.zeros((len(data), data.shape[2], len(x)))
        yield (x := frozen_equilibrium(problem, x, lambda _, data=data: data, unmoved))


def two_stage(problem, rng, own_rng, samples):
    problem.first(rng)
    points = np.array([problem.uniform(own_rng) for _ in range(samples // 2)])
    data, middle = (
        np.array([problem.observe(u, rng) for u in points]),
        (problem.low + problem.high) / 2,
    )
    base = np.array([problem.observe(middle, rng) for _ in points]).swapaxes(0, 1)
    terms = np.column_stack([points, np.ones(len(points))])
    jacobians = np.array([np.linalg.lstsq(terms, z)[0][:-1].T for z in data.swapaxes(0, 1)])
    return frozen_equilibrium(
        problem, middle, lambda x: base + (jacobians @ (x - middle))[:, None], jacobians
    )
