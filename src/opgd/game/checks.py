"""Try a game's functions when it is built, so that a mistake is reported in the user's terms."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from opgd.arrays import Array, finite_array, require_count
from opgd.errors import InputError
from opgd.game.convention import DOUBLE, SINGLE, Calls, DataLayout, Functions
from opgd.game.simulator import BatchedSimulator, Shape, batch_array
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


def _simulated_shapes(space: ActionSpace, functions: Functions, batched: bool) -> list[Shape]:
    """Try the simulator, and return the shape of each agent's data."""
    rng, found = np.random.default_rng(0), []
    # A batch has more rows than there are agents, so that swapped axes show.
    rows = np.array([space.trial_point(rng) for _ in range(space.agents + 1)])
    call = f"simulator({'X' if batched else 'x'}, rng{', parameters' * len(functions.extra)})"

    def simulator(x: Array, rng: np.random.Generator) -> Any:
        with _explained(call, "at the joint actions" if batched else "at the joint action", x):
            return functions.simulator(x, rng, *functions.extra)

    if batched:
        shape = batch_array(simulator(rows.copy(), rng)).shape[2:]
        draw_batch = BatchedSimulator(simulator, (space.agents, *shape), ())
        for batch in (rows, rows[:1]):
            draw_batch(batch, rng)
        return [_data(np.zeros(shape), f"each agent's data from {call}").shape] * space.agents
    for x in _points(space):
        everyones = simulator(x, rng)
        is_listed = isinstance(everyones, list | tuple) or getattr(everyones, "ndim", 0) > 0
        if not is_listed or len(everyones) != space.agents:
            raise InputError(
                f"{call} must return an entry for each of {space.agents} agents, not {everyones!r}"
            )
        found.append([_data(z, f"what {call} returns at x = {x}").shape for z in everyones])
        if found[-1] != found[0]:
            raise InputError(f"{call} returned data of the shapes {found[0]}, and then {found[-1]}")
    return found[0]


def data_layout(
    space: ActionSpace,
    functions: Functions,
    batched: bool,
    noise: Any,
    initial_data: Any,
    declared: Any,
) -> DataLayout:
    """Learn the data's shape from what the functions return, or else from `declared` sizes."""
    x, rng = next(_points(space)), np.random.default_rng(0)
    agents, first = range(space.agents), space.for_each_agent(initial_data, "initial_data")
    stated = [_stated_shape(size) for size in space.for_each_agent(declared, "data_size")]
    if first:
        found = [_data(z, "each agent's initial_data").shape for z in first]
    elif functions.simulator is not None:
        found = _simulated_shapes(space, functions, batched)
    elif functions.sample is not None:
        found = [_returned(functions, "sample", i, x, rng).shape for i in agents]
    elif functions.response is not None:
        found = [_returned(functions, "response", i, x).shape for i in agents]
    else:
        found = stated or [()] * space.agents
    shapes = tuple(shape or (1,) for shape in found)
    sizes = [math.prod(shape) for shape in shapes]
    for size in sizes:
        require_count(size, "the length of each agent's data")
    if len(set(map(len, shapes))) > 1:
        raise InputError(
            f"if one agent's data is a matrix, every agent's must be, but the shapes are {found}"
        )
    if stated and tuple(stated) != shapes:
        actual = f"lengths {sizes}" if len(shapes[0]) == 1 else f"shapes {found}"
        raise InputError(f"data_size is {declared}, but the game's data have the {actual}")

    scales, initial = np.zeros((2, space.agents, max(sizes)))
    for i, given in enumerate(space.for_each_agent(noise, "noise")):
        scale = _data(given, "noise")
        if not (scale.size == 1 or scale.shape == shapes[i]) or (scale < 0).any():
            raise InputError(
                f"agent {i}'s noise must be one standard deviation (at least 0), or one for each "
                f"of its {_count(shapes[i])} data values, not {given!r}"
            )
        scales[i, : sizes[i]] = scale.ravel()
    for i, z in enumerate(first):
        initial[i, : sizes[i]] = np.ravel(z)
    return DataLayout(np.array(sizes), not any(found), scales, initial, shapes)


def _stated_shape(size: Any) -> Shape:
    is_pair = isinstance(size, list | tuple | np.ndarray) and np.shape(size) == (2,)
    lengths = tuple(size) if is_pair else (size,)
    for length in lengths:
        require_count(length, "the length of each agent's data")
    return tuple(map(int, lengths))


def _count(shape: Shape) -> str:
    return " × ".join(map(str, shape or (1,)))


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
            presented = layout.presented(i, _read_only(z))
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
                shapes = (space.actions[i].size,), layout.shapes[i]
                _check_gradient(functions, quotients, shapes, i, x, z, float(value), given)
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
        values.append(_returned(functions, "loss", i, moved, layout.presented(i, data)))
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
        "transition": (layout.presented(i, first), rng),
    }
    z = rng.uniform(0.25, 0.75, size)
    for name, arguments in sources.items():
        if getattr(functions, name) is not None:
            z = np.atleast_1d(_returned(functions, name, i, x, *arguments))
            if z.shape != layout.shapes[i]:
                raise InputError(
                    f"{name}({ARGUMENTS[name]}) returned {_count(z.shape)} values for agent {i} "
                    f"at x = {x}, but that agent's data has {_count(layout.shapes[i])}"
                )
            if name == "response" and (z != _returned(functions, name, i, x)).any():
                raise InputError(
                    "response(i, x) gave two values at one x. It is the mean of the data: "
                    "put randomness in noise= or in sample(i, x, rng)"
                )
    return z.ravel()


def _check_gradient(
    functions: Functions,
    quotients: list[Any],
    shapes: tuple[Shape, Shape],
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
    parts = [np.atleast_1d(_data(value, "each part of loss_gradient(i, x, z)")) for value in pair]
    wheres = [
        f"loss_gradient(i, x, z) gives {part} as agent {i}'s gradient in its {name}"
        for part, name in zip(parts, names, strict=True)
    ]
    for part, shape, where in zip(parts, shapes, wheres, strict=True):
        if part.shape != shape:
            raise InputError(f"{where}, which needs {_count(shape)} values")
    sizes = [part.size for part in parts]
    given, agrees, found = np.concatenate(parts, axis=None), np.zeros(sum(sizes), bool), []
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
    call = f"{name}({ARGUMENTS[name]}{', parameters' * len(functions.extra)})"
    with _explained(call, f"for agent {i} at the joint action", x):
        return getattr(functions, name)(i, x, *arguments, *functions.extra)


@contextlib.contextmanager
def _explained(call: str, where: str, x: Array) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        advice = " Change a copy, not the argument." if "read-only" in str(error) else ""
        raise InputError(
            f"{call} failed {where} x = {x}: {type(error).__name__}: {error}.{advice}"
        ) from error


def _returned(functions: Functions, name: str, i: int, x: Array, *arguments: Any) -> Array:
    what = f"what {name}({ARGUMENTS[name]}) returns for agent {i} at x = {x}"
    return _data(_call(functions, name, i, x, *arguments), what)


def _data(value: Any, name: str) -> Array:
    if getattr(value, "requires_grad", False):
        raise InputError(f"{name} is a tensor that needs gradients: detach it")
    array = finite_array(value, name)
    if array.ndim > 2:
        raise InputError(
            f"{name} must be a number, a vector or a matrix, not of shape {array.shape}"
        )
    return array


def _read_only(array: Array) -> Array:
    copy = array.copy()
    copy.flags.writeable = False
    return copy
