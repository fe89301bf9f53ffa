"""Every learner and estimator through Python, on the papers' games and on others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import opgd
from benchmarks import numpy_loops as loops
from benchmarks.timing import Case, seconds
from opgd import PowerLaw
from opgd.replication.settings.building import build
from opgd.replication.settings.resolve import Settings

LOOP = "NumPy loop"
STEPS = 10_000
rng = np.random.default_rng(0)


def configured(run):
    return build(Settings().runs[run]["learner"])


def per_seed(game, learner, steps, seeds, path="compiled"):
    """Through `simulate`, with all its setting up, but not the compilation."""
    assert opgd.simulate(game, learner, 2).path == path
    return seconds(lambda: opgd.simulate(game, learner, steps, seeds, workers=1)) / seeds


def papers_games() -> Iterator[Case]:
    game, plain = opgd.games.linear(), loops.LinearGame
    linear = {
        "linear OPGD": (configured("figure2a/linear_opgd"), loops.linear_opgd),
        "AGM": (configured("figure2a/agm"), loops.agm),
        "RSGM": (configured("figure2a/rsgm"), loops.gradient_play),
        "SGM": (opgd.SGM(), lambda *given: loops.gradient_play(*given, loops.SLOPES)),
        "derivative-free": (opgd.DerivativeFree(), loops.derivative_free),
    }
    for name, (learner, loop) in linear.items():
        baseline = seconds(lambda loop=loop: loop(plain, STEPS, rng))
        yield (
            f"{name}, linear game, 10^4 steps",
            LOOP,
            per_seed(game, learner, STEPS, 400),
            baseline,
        )
    ours = per_seed(game, linear["linear OPGD"][0], 1000, 1)
    yield (
        "linear OPGD, one seed of 10^3 steps",
        LOOP,
        ours,
        seconds(lambda: loops.linear_opgd(plain, 1000, rng)),
    )

    kernel, cosine = configured("figure1b/kernel_opgd"), opgd.games.cosine()
    for power in (3, 4):
        exact = seconds(lambda power=power: loops.spline_opgd(loops.CosineGame, 10**power, rng))
        yield (
            f"exact kernel OPGD, cosine game, 10^{power} steps",
            LOOP,
            per_seed(cosine, kernel, 10**power, 20),
            exact,
        )
    fourier = replace(kernel, features=opgd.Fourier(16))
    short = per_seed(cosine, fourier, STEPS, 20)
    yield "Fourier kernel OPGD, cosine game, 10^4 steps", "exact NumPy loop", short, exact
    yield (
        "Fourier kernel OPGD, 10^5 steps",
        "ten times our 10^4 steps",
        per_seed(cosine, fourier, 10 * STEPS, 2),
        10 * short,
    )

    exact = seconds(lambda: loops.bandit_opgd(plain, STEPS, rng), 2)
    for form, run in (("exact", "bandit"), ("Nystrom", "features")):
        ours = per_seed(game, configured(f"bandit_linear/{run}"), STEPS, 2)
        yield f"{form} bandit OPGD, linear game, 10^4 steps", "exact NumPy loop", ours, exact

    ours = per_seed(opgd.games.pricing(), configured("dfo_pricing/dfo_0.5"), 10**6, 10)
    yield (
        "DFO(0.5), pricing, 10^6 samples",
        LOOP,
        ours,
        seconds(lambda: loops.dfo_pricing(10**6, rng), 1),
    )


def many_seeds() -> Iterator[Case]:
    from benchmarks import over_seeds

    seeds, rivals = 400, ("NumPy over seeds", "JAX scan and vmap")
    ours = seeds * per_seed(opgd.games.linear(), configured("figure2a/linear_opgd"), STEPS, seeds)
    runs = (lambda: over_seeds.numpy_linear(STEPS, seeds, rng), over_seeds.jax_linear(STEPS, seeds))
    for rival, run in zip(rivals, runs, strict=True):
        yield "linear OPGD, 400 seeds of 10^4 steps", rival, ours, seconds(run)
    for power in (3, 4):
        steps = 10**power
        ours = seeds * per_seed(opgd.games.cosine(), configured("figure1b/kernel_opgd"), steps, 100)
        window = range(steps // 2 - 10, steps // 2 + 10)  # where a step has the mean cost
        for rival, make in zip(
            rivals, (over_seeds.numpy_kernel, over_seeds.jax_kernel), strict=True
        ):
            whole = seconds(make(steps, seeds, rng, window)) * steps / len(window)
            yield f"exact kernel OPGD, 400 seeds of 10^{power} steps", rival, ours, whole


def market(agents, own):
    """A random linear market in ordinary array style, with its gradient."""
    size = agents * own
    base, matrix = rng.uniform(1, 2, (agents, own)), -rng.random((agents, own, size)) / size

    def part(i, x):
        return x[i * own : (i + 1) * own]

    game = opgd.Game(
        [opgd.Box(0, 1, size=own)] * agents,
        response=lambda i, x: base[i] + matrix[i] @ x,
        noise=0.1,
        loss=lambda i, x, z: np.sum((part(i, x) - z) * part(i, x)),
        loss_gradient=lambda i, x, z: (2 * part(i, x) - z, -part(i, x)),
    )
    return game, base, matrix


def other_games() -> Iterator[Case]:
    for agents, own in ((2, 1), (10, 1), (2, 20), (10, 20)):
        game, *arrays = market(agents, own)
        shape, bandwidth = f"{agents} agents of dimension {own}", 0.5 * np.sqrt(agents * own)
        baseline = seconds(lambda arrays=arrays: loops.market_opgd(*arrays, 2000, rng))
        yield (
            f"affine OPGD, array style, {shape}",
            LOOP,
            per_seed(game, opgd.AffineOPGD(step_size=PowerLaw(4, 20)), 2000, 20),
            baseline,
        )
        baseline = seconds(lambda a=arrays, b=bandwidth: loops.market_opgd(*a, 2000, rng, b), 2)
        learner = opgd.KernelOPGD(kernel=opgd.Gaussian(bandwidth))
        yield f"exact Gaussian OPGD, {shape}", LOOP, per_seed(game, learner, 2000, 1), baseline


def users_games() -> Iterator[Case]:
    def sample(i, x, rng):
        return 0.7 * x[i] + 0.2 * x[1 - i] + rng.normal(0, 0.2)

    def loss(i, x, z):
        return x[i] ** 2 - z

    class Simulator:
        def draw(self, i, x, rng):
            return sample(i, x, rng)

    square, steps = [opgd.Box(0, 1)] * 2, PowerLaw(6, 10)
    learner = opgd.LinearOPGD(step_size=steps, model_step=steps)
    game = opgd.Game(square, sample=sample, loss=loss)
    baseline = seconds(lambda: loops.black_box_opgd(sample, loss, STEPS, rng))
    yield (
        "a user's game without allocation or gradient",
        LOOP,
        per_seed(game, learner, STEPS, 200),
        baseline,
    )
    opaque = opgd.Game(square, sample=Simulator().draw, loss=loss)
    yield (
        "a user's game on the Python path",
        LOOP,
        per_seed(opaque, learner, STEPS, 2, "python"),
        baseline,
    )

    def ask_and_tell():
        online = opgd.Online(opgd.Game(square, loss=loss), learner)
        for _ in range(STEPS):
            first, second, x = online.ask()
            played = [sample(0, x, rng), sample(1, x, rng)]
            online.tell([[sample(0, first, rng), 0], [0, sample(1, second, rng)], played])

    yield "ask and tell, 10^4 steps", LOOP, seconds(ask_and_tell), baseline


def cases() -> Iterator[Case]:
    for group in (papers_games, many_seeds, other_games, users_games):
        yield from group()
