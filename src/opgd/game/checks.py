"""Try a game's functions when it is built, so that a mistake is reported in the user's terms."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from opgd.arrays import Array, finite_array, require_count
from opgd.errors import InputError
from opgd.game.convention import Calls, DataLayout, Functions
from opgd.game.space import ActionSpace

TRIALS = 3
ARGUMENTS = {
    "response": "i, x",
    "sample": "i, x, rng",
    "transition": "i, x, z, rng",
    "loss": "i, x, z",
    "loss_gradient": "i, x, z",
}


def checked_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    for name, value in parameters.items():
        if not str(name).isidentifier() or not finite_array(value, f"parameter {name}").size:
            raise InputError(f"parameter {name!r} needs a Python name and at least one value")
    # Numba's records cannot hold an array of booleans, and narrow types would overflow.
    arrays = {name: np.asarray(value) for name, value in parameters.items()}
    return {name: a.astype(float if a.dtype.kind == "f" else int) for name, a in arrays.items()}


def data_layout(
    space: ActionSpace, functions: Functions, noise: Any, initial_data: Any, declared: Any
) -> DataLayout:
    """Learn the data's shape from what the functions return, or else from `declared` sizes."""
    x, rng = next(_points(space)), np.random.default_rng(0)
    agents, first = range(space.agents), space.for_each_agent(initial_data, "initial_data")
    if first:
        shapes = [_vector(z, "each agent's initial_data").shape for z in first]
    elif functions.sample is not None:
        shapes = [_returned(functions, "sample", i, x, rng).shape for i in agents]
    elif functions.response is not None:
        shapes = [_returned(functions, "response", i, x).shape for i in agents]
    elif declared is None:
        shapes = [()] * space.agents
    else:
        shapes = [(size,) for size in space.for_each_agent(declared, "data_size")]
    sizes = [shape[0] if shape else 1 for shape in shapes]
    for size in sizes:
        require_count(size, "the length of each agent's data")
    if declared is not None and space.for_each_agent(declared, "data_size") != sizes:
        raise InputError(f"data_size is {declared}, but the game's data have the lengths {sizes}")

    scales, initial = np.zeros((2, space.agents, max(sizes)))
    for i, given in enumerate(space.for_each_agent(noise, "noise")):
        scale = _vector(given, "noise")
        if scale.size not in (1, sizes[i]) or (scale < 0).any():
            raise InputError(
                f"agent {i}'s noise must be one standard deviation (at least 0), or one for each "
                f"of its {sizes[i]} data values, not {given!r}"
            )
        scales[i, : sizes[i]] = scale
    for i, z in enumerate(first):
        initial[i, : sizes[i]] = z
    return DataLayout(np.array(sizes), not any(shapes), scales, initial)


def check_functions(
    space: ActionSpace, functions: Functions, layout: DataLayout, calls: Calls
) -> bool:
    """Raise on any mistake, and return whether the loss is random."""
    rng, noisy_loss = np.random.default_rng(0), False
    if space.exploration is not None:
        space.explore(rng)
    for x in _points(space):
        for i in range(space.agents):
            z = _check_data(functions, layout, i, x, rng)
            presented = z[0] if layout.scalar else _read_only(z)
            if functions.loss is None:
                continue
            if (value := _returned(functions, "loss", i, x, presented)).shape:
                raise InputError(
                    f"loss(i, x, z) must return one number, but for agent {i} it returned an "
                    f"array of shape {value.shape}"
                )
            noisy_loss |= bool(value != _returned(functions, "loss", i, x, presented))
            if functions.loss_gradient is not None:
                given = _call(functions, "loss_gradient", i, x, presented)
                expected = np.zeros(space.actions[i].size), np.zeros(len(z))
                calls.derived_gradients(i, x.copy(), z.copy(), *expected, functions.extra)
                _check_gradient(i, x, z, float(value), given, expected)
    return noisy_loss


def _check_data(
    functions: Functions, layout: DataLayout, i: int, x: Array, rng: np.random.Generator
) -> Array:
    """Check the sources of agent i's data, and return a typical value."""
    size = layout.sizes[i]
    first = layout.initial[i, :size].copy()
    sources = {
        "response": (),
        "sample": (rng,),
        "transition": (first[0] if layout.scalar else first, rng),
    }
    z = rng.uniform(0.25, 0.75, size)
    for name, arguments in sources.items():
        if getattr(functions, name) is not None:
            z = _returned(functions, name, i, x, *arguments).ravel()
            if z.size != size:
                raise InputError(
                    f"{name}({ARGUMENTS[name]}) returned {z.size} values for agent {i} at x = {x}, "
                    f"but that agent's data has {size}"
                )
            if name == "response" and (z != _returned(functions, name, i, x)).any():
                raise InputError(
                    "response(i, x) gave two values at one x. It is the mean of the data: "
                    "put randomness in noise= or in sample(i, x, rng)"
                )
    return z


def _check_gradient(
    i: int, x: Array, z: Array, loss: float, pair: Any, expected: tuple[Array, Array]
) -> None:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(
            "loss_gradient(i, x, z) must return a pair: the gradient in agent i's own action "
            f"and the gradient in z. It returned {pair!r}"
        )
    # Differences lose about eps / step of the loss's own size.
    slack = 1e-8 * abs(loss) + 1e-4 * max(np.abs(part).max() for part in expected)
    for part, value, numerical in zip(("own action", "data"), pair, expected, strict=True):
        given = _vector(value, "each part of loss_gradient(i, x, z)").ravel()
        where = f"loss_gradient(i, x, z) gives {given} as agent {i}'s gradient in its {part}"
        if given.size != numerical.size:
            raise InputError(f"{where}, which needs {numerical.size} values")
        if not np.allclose(given, numerical, rtol=1e-3, atol=slack + 1e-9):
            raise InputError(
                f"{where} at x = {x}, z = {z}, but differences of the loss give {numerical}"
            )


def _points(space: ActionSpace) -> Iterator[Array]:
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        yield _read_only(space.trial_point(rng))


def _call(functions: Functions, name: str, i: int, x: Array, *arguments: Any) -> Any:
    try:
        return getattr(functions, name)(i, x, *arguments, *functions.extra)
    except Exception as error:
        call = f"{name}({ARGUMENTS[name]}{', parameters' * len(functions.extra)})"
        advice = " Change a copy, not the argument." if "read-only" in str(error) else ""
        raise InputError(
            f"{call} failed for agent {i} at the joint action x = {x}: "
            f"{type(error).__name__}: {error}.{advice}"
        ) from error


def _returned(functions: Functions, name: str, i: int, x: Array, *arguments: Any) -> Array:
    what = f"what {name}({ARGUMENTS[name]}) returns for agent {i} at x = {x}"
    return _vector(_call(functions, name, i, x, *arguments), what)


def _vector(value: Any, name: str) -> Array:
    array = finite_array(value, name)
    if array.ndim > 1:
        raise InputError(f"{name} must be a number or a flat vector, not of shape {array.shape}")
    return array


def _read_only(array: Array) -> Array:
    copy = array.copy()
    copy.flags.writeable = False
    return copy
