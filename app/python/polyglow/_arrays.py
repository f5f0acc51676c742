"""Checks a caller's arrays, and converts them to those that the engine takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._errors import InputError
from ._units import LENGTH, MASS, VELOCITY, Dimension, Units, plain

Reals = NDArray[np.float64]


def reals(value: Any, units: Units | None, dimension: Dimension, name: str) -> Reals:
    """Returns contiguous doubles, with NaN for masked values. It copies only if it must."""
    value = plain(value, units, dimension, name)
    try:
        array = np.asanyarray(value)
        if array.dtype.kind not in "fiuO" or value is None:
            raise TypeError(f"its type is {array.dtype}")
        doubles: Reals = np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan), order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from error
    return doubles if doubles.flags.aligned else doubles.copy()


def vectors(value: Any, units: Units | None, dimension: Dimension, name: str, count: int | None = None) -> Reals:
    """Returns an array with a row of three for each particle. Given their count, one row may stand for all."""
    array = reals(value, units, dimension, name)
    if count is not None and array.shape == (3,):
        return np.tile(array, (count, 1))
    if array.ndim != 2 or array.shape[1] != 3 or count not in (None, len(array)):
        advice = "; transpose it" if array.ndim == 2 and len(array) == 3 != array.shape[1] else ""
        raise InputError(f"{name} has the shape {array.shape}; it must be ({count or 'N'}, 3){advice}")
    if len(array) == 0:
        raise InputError(f"{name} is empty; give at least one particle")
    return array


def one_each(array: NDArray[Any], name: str, count: int) -> NDArray[Any]:
    """Returns a value for each particle. One value may stand for all."""
    if array.shape not in ((), (count,), (count, 1)):
        raise InputError(f"{name} has the shape {array.shape}; it must be ({count},), as there are {count} positions")
    return np.full(count, array) if array.ndim == 0 else array.reshape(count)


def points(value: Any, units: Units | None, name: str) -> Reals:
    """Returns an array of any shape whose last axis is x, y and z."""
    array = reals(value, units, LENGTH, name)
    if array.shape[-1:] != (3,):
        raise InputError(f"{name} has the shape {array.shape}; it must end in 3, as (N, 3) does")
    return array


def check(array: NDArray[Any], good: NDArray[np.bool_], name: str, wanted: str) -> None:
    if not good.all():
        row = np.argwhere(~good)[0][0]
        raise InputError(f"{name}[{row}] is {array[row]}; it must be {wanted}")


def finite(array: Reals, name: str) -> Reals:
    check(array, np.isfinite(array), name, "finite")
    return array


def amounts(value: Any, units: Units | None, dimension: Dimension, name: str, count: int) -> Reals:
    array = one_each(reals(value, units, dimension, name), name, count)
    check(array, np.isfinite(array) & (array >= 0), name, "finite, and 0 or more")
    return array


def _labels(value: Any, name: str, count: int, limit: int) -> NDArray[np.uint8]:
    array = one_each(np.asarray(value), name, count)
    wanted = f"a whole number from 0 to {limit - 1}"
    if name == "types" and array.dtype.kind in "UO":
        wanted += ", or one of " + ", ".join(_engine.type_names)
        check(array, np.isin(array, _engine.type_names), name, wanted)
        array = (array[:, None] == np.array(_engine.type_names)).argmax(axis=1)
    check(array, np.isin(array, np.arange(limit)), name, wanted)
    return array.astype(np.uint8)


def _ids(value: Any, count: int) -> NDArray[Any]:
    array = np.arange(count) if value is None else one_each(np.asarray(value), "ids", count)
    if array.dtype.kind not in "iu":
        raise InputError(f"ids has the type {array.dtype}; it must be whole numbers")
    return np.ascontiguousarray(array, np.uint64 if array.dtype.kind == "u" else np.int64)


def particles(given: dict[str, Any], units: Units | None) -> dict[str, Any]:
    """Returns the engine's arrays for the positions, velocities, masses, ids, types, groups and softenings."""
    positions = finite(vectors(given["positions"], units, LENGTH, "positions"), "positions")
    count = len(positions)
    own = {"velocities": np.zeros(3), "types": "star", "groups": 0} | {k: v for k, v in given.items() if v is not None}
    ids = _ids(own.get("ids"), count)
    return {
        "positions": positions,
        "velocities": finite(vectors(own["velocities"], units, VELOCITY, "velocities", count), "velocities"),
        "masses": amounts(own["masses"], units, MASS, "masses", count),
        "softenings": amounts(own["softenings"], units, LENGTH, "softening", count) if "softenings" in own else None,
        "ids": ids.view(np.int64),
        "unsigned_ids": bool(ids.max() >= 2**63),
        "types": _labels(own["types"], "types", count, 256),
        "groups": _labels(own["groups"], "groups", count, 32),
        "units": None if units is None else (units.length, units.mass, units.velocity),
        "G": own.get("G"),
    }
