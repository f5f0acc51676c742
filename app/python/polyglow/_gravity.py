"""Gravity in one call."""

import atexit
import os
import threading
from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _engine
from ._arrays import Reals
from ._devices import claim_drivers
from ._settings import GravitySettings, given, plain_keywords
from ._units import ACCELERATION, LENGTH, MASS, POTENTIAL, Units, as_quantity, with_unit

# There is an engine for each choice of devices and shares so far.
_engines: dict[str, _engine.Gravity] = {}
_engines_lock = threading.Lock()


def release() -> None:
    """Frees the contexts and the device memory that accelerations(), potentials() and forces() keep."""
    with _engines_lock:
        _engines.clear()


@atexit.register
def _release_at_exit(owner: int = os.getpid()) -> None:
    # A forked process has none of the engine's threads, and would wait for them for ever.
    if os.getpid() == owner:
        release()


def _engine_for(placement: dict[str, Any]) -> _engine.Gravity:
    claim_drivers()
    with _engines_lock:
        if repr(placement) not in _engines:
            _engines[repr(placement)] = _engine.Gravity(placement)
        return _engines[repr(placement)]


def found_by(
    find: Callable[[Reals, Reals], None], shape: tuple[int, ...], units: Units | None, wanted: str
) -> tuple[Any, Any]:
    """Returns the accelerations and the potentials that `find` writes for points of this shape. It skips those that
    are not `wanted`."""
    found_accelerations = np.empty(shape if wanted != "potentials" else 0)
    found_potentials = np.empty(shape[:-1] if wanted != "accelerations" else 0)
    find(found_accelerations, found_potentials)
    return with_unit(found_accelerations, units, ACCELERATION), with_unit(found_potentials[()], units, POTENTIAL)


def _find(positions: Any, masses: Any, targets: Any, settings: GravitySettings, wanted: str) -> tuple[Any, Any]:
    keywords = given(settings, GravitySettings.__annotations__)
    positions, masses = as_quantity(positions), as_quantity(masses)
    units = Units.of_quantities(positions, masses)
    # The engine checks the values as it reads them.
    sources = _arrays.vectors(positions, units, LENGTH, "positions")
    weights = _arrays.one_each(_arrays.reals(masses, units, MASS, "masses"), "masses", len(sources))
    points = None if targets is None else _arrays.points(targets, units, "targets")
    softenings = np.empty(0)
    if np.ndim(as_quantity(keywords.get("softening", 0))) > 0:
        softenings = _arrays.reals(keywords.pop("softening"), units, LENGTH, "softening")
        softenings = _arrays.one_each(softenings, "softening", len(sources))
    keywords = ({"G": units.G} if units else {}) | plain_keywords(keywords, units)
    engine = _engine_for({key: keywords.pop(key) for key in ("devices", "shares") if key in keywords})
    return found_by(
        lambda *out: engine.find(weights, sources, softenings, points, keywords, *out),
        (sources if points is None else points).shape,
        units,
        wanted,
    )


def accelerations(
    positions: ArrayLike, masses: ArrayLike, *, targets: ArrayLike | None = None, **settings: Unpack[GravitySettings]
) -> Reals:
    """Returns the acceleration of each particle by all the others, or that at each of the `targets`.

    `positions` is N by 3. `masses` and `softening` are one number, or one for each particle. There is no softening
    unless it is given, and G is 1 unless the arrays are astropy quantities. 99% of the results are within `accuracy`,
    which is 1e-3 by default.
    """
    result: Reals = _find(positions, masses, targets, settings, "accelerations")[0]
    return result


def potentials(
    positions: ArrayLike, masses: ArrayLike, *, targets: ArrayLike | None = None, **settings: Unpack[GravitySettings]
) -> Reals:
    """Returns the potential per unit mass at each particle, without its own, or at each of the `targets`.

    It takes what accelerations() takes.
    """
    result: Reals = _find(positions, masses, targets, settings, "potentials")[1]
    return result


def forces(
    positions: ArrayLike, masses: ArrayLike, *, targets: ArrayLike | None = None, **settings: Unpack[GravitySettings]
) -> tuple[Reals, Reals]:
    """Returns both the accelerations and the potentials, in the time of one of them."""
    return _find(positions, masses, targets, settings, "both")
