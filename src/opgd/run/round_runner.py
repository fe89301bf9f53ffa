"""The seeds of a learner in plain Python, whose batches the game answers in one call."""

import time
from collections.abc import Callable

import numpy as np

from opgd.compiler.bounds import all_finite
from opgd.errors import DivergenceError, OpgdError
from opgd.learners.batch import Run
from opgd.run.regret import Regret
from opgd.run.rounds import Rounds
from opgd.run.runner import SLICE_SECONDS, Runner, Seeds, shared
from opgd.run.streams import generator, learners_generator


class RoundRunner(Runner):
    """The stops count samples if `by_samples`, and otherwise rounds.

    Attributes:
        spent: By seed and stop, the other count: the rounds, or the samples.
        intervals: By seed, the learner's last lower and upper limits; NaN if it gives none.
    """

    def __init__(self, rounds: Rounds, by_samples: bool, seeds: Seeds) -> None:
        self.rounds, self.by_samples = rounds, by_samples
        example = seeds.measure and self._start(rounds, seeds, 0)[0]
        super().__init__(rounds.game, seeds, False, example)
        self.spent = shared(self.shape)
        self.intervals = shared((len(seeds.indices), 2, self.game.size))
        self.counter = None
        if seeds.regret_from is not None:
            self.counter = Regret(self.game, seeds.regret_from, rounds.rows.why_python is None)

    def _start(self, rounds: Rounds, seeds: Seeds, index: int) -> tuple[Run, np.random.Generator]:
        """The game has a stream of its own, so that all learners meet the same noise."""
        rng = generator(seeds.seed, seeds.name, index)
        budget = int(seeds.stops[-1]) if self.by_samples else np.inf
        own = learners_generator(seeds.seed, seeds.name, index)
        return rounds.start(own, rounds.game.first_action(rng), budget), rng

    def run_seed(self, position: int, worker: int, report: Callable[[], None]) -> str:
        index = int(self.seeds.indices[position])
        try:
            run = self._play(position, index, worker, report)
        except OpgdError as error:
            error.args = (f"{error} (seed {index})",)
            raise
        self.intervals[position] = np.nan if run.interval is None else run.interval
        where = f"after {run.samples:,} samples of seed {index}"
        return run.doubt and f"{self.rounds.name} is in doubt {where}: {run.doubt}"

    def _play(self, position: int, index: int, worker: int, report: Callable[[], None]) -> Run:
        rounds, seeds, stops = self.rounds, self.seeds, self.seeds.stops.tolist()
        (run, rng), chain, row, regret = self._start(rounds, seeds, index), None, 0, 0.0
        counter = self.counter and self.counter.new(seeds.seed, seeds.name, index)
        played, is_chain, reported = run.x[None], rounds.view.is_chain, time.monotonic()
        done = self.done[worker]
        while not self.stop[0]:
            now = run.samples if self.by_samples else run.t - 1
            actions = rounds.ask(run) if now < stops[-1] else None
            cost = 1 if actions is None or not self.by_samples else len(actions)
            while row < len(stops) and stops[row] < now + cost:
                self.actions[position, row] = run.x
                self.spent[position, row] = run.t - 1 if self.by_samples else run.samples
                if seeds.measure and self.measures is not None:
                    self.measures[position, row] = seeds.measure(run)
                if self.regret is not None:
                    self.regret[position, row] = regret
                row += 1
            if actions is None or row == len(stops):
                break
            data = rounds.rows.answers(actions, rng, chain)
            if not all_finite(data):
                x = actions[np.isfinite(data).all(axis=(1, 2)).argmin()]
                raise DivergenceError(f"the game's data is not finite at x = {x}")
            regret = counter(actions) if counter else 0.0
            chain, played = data[-1].copy() if is_chain else None, actions[-1:].copy()
            rounds.tell(run, actions, data)
            done += cost
            if time.monotonic() - reported > SLICE_SECONDS:
                self.done[worker], reported = done, time.monotonic()
                report()
        self.last_played[position], self.done[worker] = played[0], done
        report()
        return run
