"""Try a game's functions when it is built, so that a mistake is reported in the user's terms."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from opgd.arrays import Array, finite_array, require_count
from opgd.errors import InputError
from opgd.game.convention import DOUBLE, SINGLE, Calls, DataLayout, Functions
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
    space: ActionSpace, functions: Functions, layout: DataLayout
) -> tuple[bool, float]:
    """Raise on any mistake. Returns whether the loss is random, and the functions' precision."""
    rng, noisy_loss, is_rough = np.random.default_rng(0), False, []
    # A loss in single precision, or with a large constant, needs a wider step than most.
    ladder = (Calls(space, functions, layout, step) for step in (6e-6, 1e-3, 1e-2, 1e-4))
    quotients = [calls.derived_gradients for calls in ladder] if functions.loss_gradient else []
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
                sizes = space.actions[i].size, len(z)
                _check_gradient(functions, quotients, sizes, i, x, z, float(value), given)
            is_rough.append(_is_rough(space, functions, layout, i, x, z, rng))
    return noisy_loss, SINGLE if not noisy_loss and 2 * sum(is_rough) > len(is_rough) else DOUBLE


def _is_rough(
    space: ActionSpace,
    functions: Functions,
    layout: DataLayout,
    i: int,
    x: Array,
    z: Array,
    rng: Any,
) -> bool:
    """Whether the loss, along a very short line, scatters by more than double precision does."""
    towards, values = space.trial_point(rng) - x, []
    for share in 3e-6 * np.arange(6):
        moved = space.project(x + share * towards)
        data = (
            z * (1 + share)
            if functions.response is None
            else _returned(functions, "response", i, moved).ravel()
        )
        values.append(_returned(functions, "loss", i, moved, data[0] if layout.scalar else data))
    return bool(abs(np.diff(values, 5)[0]) > 1e-9 * np.abs(values).max())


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
    functions: Functions,
    quotients: list[Any],
    sizes: tuple[int, int],
    i: int,
    x: Array,
    z: Array,
    loss: float,
    pair: Any,
) -> None:
    """Each value must agree with one of the difference `quotients`, which differ in their steps."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(
            "loss_gradient(i, x, z) must return a pair: the gradient in agent i's own action "
            f"and the gradient in z. It returned {pair!r}"
        )
    names = "own action", "data"
    parts = [_vector(value, "each part of loss_gradient(i, x, z)").ravel() for value in pair]
    wheres = [
        f"loss_gradient(i, x, z) gives {part} as agent {i}'s gradient in its {name}"
        for part, name in zip(parts, names, strict=True)
    ]
    for part, size, where in zip(parts, sizes, wheres, strict=True):
        if part.size != size:
            raise InputError(f"{where}, which needs {size} values")
    given, agrees, found = np.concatenate(parts), np.zeros(sum(sizes), bool), []
    for quotient in quotients:
        numerical = np.zeros(sum(sizes))
        quotient(i, x.copy(), z.copy(), *np.split(numerical, sizes[:1]), functions.extra)
        # Differences lose about eps / step of the loss's own size.
        slack = 1e-8 * abs(loss) + 1e-4 * np.abs(numerical).max() + 1e-9
        agrees |= np.isclose(given, numerical, rtol=1e-3, atol=slack)
        if agrees.all():
            return
        found.append(np.split(numerical, sizes[:1]))
    wrong = int(agrees[: sizes[0]].all())
    raise InputError(
        f"{wheres[wrong]} at x = {x}, z = {z}, but differences of the loss give {found[1][wrong]}"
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
