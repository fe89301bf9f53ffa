"""A periodic spline through its first Fourier modes, at constant cost per step."""

import math
from dataclasses import dataclass

import numpy as np

from opgd.arrays import Array, Record, require_count
from opgd.compiler.primitives import lean
from opgd.errors import InputError
from opgd.estimators.kernels import Kernel
from opgd.estimators.periodic_spline import PeriodicSpline
from opgd.estimators.regression import Representation, Shape, rescale_weights
from opgd.estimators.vectors import add_multiple, dot
from opgd.fields import Scratch

MOST_FEATURES = 2**20


@dataclass(frozen=True)
class Fourier:
    """Keep a `PeriodicSpline`'s lowest `frequencies` in each coordinate.

    That makes (2 × frequencies) ** coordinates features, orthonormal in the kernel's own norm.
    Within a coordinate their order is cos 2πx, sin 2πx, cos 4πx, ...

    Args:
        frequencies: How many to keep in each coordinate.

    >>> import opgd
    >>> opgd.KernelOPGD(kernel=opgd.PeriodicSpline(2, scale=40), features=opgd.Fourier(8)).features
    Fourier(frequencies=8)
    """

    frequencies: int = 16

    def __post_init__(self) -> None:
        require_count(self.frequencies, "frequencies")

    def represent(self, kernel: Kernel, shape: Shape) -> Representation:
        if not isinstance(kernel, PeriodicSpline):
            raise InputError(f"Fourier features need a PeriodicSpline; use Nystrom() for {kernel}")
        agents, inputs, outputs = shape
        axes = kernel.axes(inputs)
        frequencies, width, last = self.frequencies, 2 * self.frequencies, len(axes) - 1
        if width ** len(axes) > MOST_FEATURES:
            raise InputError(
                f"{frequencies} frequencies in {len(axes)} coordinates make more than "
                f"{MOST_FEATURES:,} features; use fewer, or Nystrom()"
            )
        heads = width**last
        amplitudes = np.sqrt(2 * kernel.eigenvalues(frequencies))

        @lean
        def factorise(model: Record, x: Array, moved: int) -> None:
            """Write the features, differentiated in coordinate `moved`, as head ⊗ tail."""
            head, tail = model.head, model.tail
            head[0], filled = 1.0, 1
            for position in range(last + 1):
                angle = 2 * math.pi * x[axes[position]]
                turn = wave = complex(math.cos(angle), math.sin(angle))
                for k in range(frequencies):
                    mode = wave * 2j * math.pi * (k + 1) if axes[position] == moved else wave
                    tail[2 * k], tail[2 * k + 1] = (
                        amplitudes[k] * mode.real,
                        amplitudes[k] * mode.imag,
                    )
                    wave *= turn
                if position < last:
                    for a in range(filled - 1, -1, -1):
                        outer = head[a]
                        for b in range(width):
                            head[a * width + b] = outer * tail[b]
                    filled *= width

        @lean
        def contract(model: Record, i: int, r: int) -> float:
            total, weights = 0.0, model.weights[i, r]
            for a in range(heads):
                total += model.head[a] * dot(model.tail, weights[a * width :])
            return total

        @lean
        def predict(model: Record, memory: Array, i: int, u: Array) -> None:
            factorise(model, u, inputs + i)  # no such coordinate, so no derivative
            for r in range(outputs):
                model.value[r] = contract(model, i, r)

        @lean
        def add(model: Record, memory: Array, i: int, u: Array) -> None:
            for r in range(outputs):
                weights = model.weights[i, r]
                for a in range(heads):
                    outer = model.value[r] * model.head[a]
                    add_multiple(weights[a * width :], outer, model.tail)

        @lean
        def pull_back(
            model: Record, memory: Array, i: int, x: Array, first: int, out: Array
        ) -> None:
            for moved in axes:
                if first <= moved < first + len(out):
                    factorise(model, x, moved)
                    for r in range(outputs):
                        out[moved - first] += model.value[r] * contract(model, i, r)

        fields = {
            "weights": np.zeros((agents, outputs, heads * width)),
            "head": Scratch(np.zeros(heads)),
            "tail": Scratch(np.zeros(width)),
        }
        return Representation(fields, predict, add, pull_back, rescale_weights)
