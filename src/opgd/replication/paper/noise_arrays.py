"""Tables 1 and 2: the triangular arrays of Lemma F.2, computed for a small kernel regression.

Functions are vectors of coefficients in the kernel's orthonormal Fourier features, where the
sampling operator is φφᵀ and its mean is the diagonal matrix of the eigenvalues.
"""

from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.estimators.periodic_spline import PeriodicSpline
from opgd.replication.locations import Paths
from opgd.schedules import ridge_path
from opgd.tables import write_formats


def decompose(settings: dict[str, Any], seed: int) -> tuple[Array, Array, Array]:
    """fₜ of (E.3), gₜ of (E.4) and rₜ⁽ᵏ⁾ of (F.40), indexed by [k,] t and feature."""
    steps, frequencies = settings["steps"], settings["frequencies"]
    eigenvalues = np.repeat(PeriodicSpline(2, settings["kernel_scale"]).eigenvalues(frequencies), 2)
    step, ridge = ridge_path(settings["a"], 2, settings["offset"])
    rng = np.random.default_rng(seed)
    f, g = np.zeros((2, steps + 1, 2 * frequencies))
    f[0] = g[0] = np.sqrt(
        eigenvalues
    )  # from zero, one more diagonal would vanish than the lemma says
    r = np.zeros((steps + 1, *f.shape))
    for t in range(1, steps + 1):
        u = rng.random()
        y = np.cos(2 * np.pi * u) + settings["noise"] * rng.standard_normal()
        waves = np.exp(2j * np.pi * np.arange(1, frequencies + 1) * u).view(float)
        phi = np.sqrt(2 * eigenvalues) * waves
        sampled = np.outer(phi, phi) + ridge(t) * np.eye(len(phi))
        mean = np.diag(eigenvalues + ridge(t))
        f[t] = f[t - 1] - step(t) * (sampled @ f[t - 1] - y * phi)
        g[t] = g[t - 1] - step(t) * (mean @ g[t - 1] - y * phi)
        above = np.vstack([g[t - 1], r[:-1, t - 1]])
        r[:, t] = r[:, t - 1] - step(t) * (r[:, t - 1] @ mean - above @ (mean - sampled))
    return f, g, r


def _rows(labels: list[str], entries: Array) -> list[dict[str, Any]]:
    norms = np.linalg.norm(entries, axis=-1)
    return [
        {"norm of": label} | {f"t = {t}": float(f"{norm:.3g}") for t, norm in enumerate(row)}
        for label, row in zip(labels, norms, strict=True)
    ]


def tabulate(noise_arrays: dict[str, Any], seed: int, table1: Paths, table2: Paths) -> None:
    f, g, r = decompose(noise_arrays, seed)
    orders = range(len(r))
    first = _rows(["g", *(f"r({k})" for k in orders)], np.vstack([[g], r]))
    labels = ["g", "f - g", *(f"f - g - r(0..{k})" for k in orders)]
    second = _rows(labels, np.vstack([[g, f - g], f - g - r.cumsum(axis=0)]))
    write_formats(table1, first)
    write_formats(table2, second)
