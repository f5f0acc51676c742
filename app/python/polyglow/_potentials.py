"""Presents another package's potential, or a function, as a function of an (N, 3) array in a system's units."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import Reals, reals
from ._errors import InputError
from ._units import ACCELERATION, LENGTH, POTENTIAL, VELOCITY, Units

# It returns N potentials, or N by 3 accelerations.
Function = Callable[[Reals], Reals]

_KPC = Units.of(("kpc", "Msun", "km/s"))


def _package_of(potential: object) -> str | None:
    packages = {kind.__module__.partition(".")[0] for kind in type(potential).__mro__}
    return next(iter(packages & {"agama", "gala", "galpy"}), None)


def _scaled(function: Callable[[Reals, float], Any], units: Units | None, kpc: float, km_s: float) -> Function:
    """Converts a potential at a point and a time, whose own units are so many kpc and km/s."""
    length = 1 if units is None else units.length / (kpc * _KPC.length)
    energy = 1 if units is None else (km_s * _KPC.velocity / units.velocity) ** 2
    trial = np.array([[0.7, 0.3, 0.1], [-2.0, 5.0, 1.3], [11.0, -17.0, 6.0]])
    if not all(np.allclose(function(trial, 0.0), function(trial, t), 1e-12, 0, True) for t in (-37.3, 0.41, 37.3)):
        raise InputError(
            "the potential changes with time, and a field is fixed; to hold it at one time, give a function of position"
        )
    return lambda points: energy * np.asarray(function(points * length, 0.0), np.float64)


def _from_galpy(potential: Any, units: Units | None) -> Function:
    from galpy.potential import evaluatePotentials
    from galpy.util.conversion import get_physical

    if getattr(potential, "isDissipative", False):
        raise InputError("a dissipative force has no potential, so it cannot be a field; leave it out")

    def at(points: Reals, time: float) -> Any:
        def evaluate(x: Any, y: Any, z: Any) -> Any:
            return evaluatePotentials(potential, np.hypot(x, y), z, phi=np.arctan2(y, x), t=time, use_physical=False)

        try:
            return evaluate(*points.T)
        except (TypeError, ValueError):  # Some of galpy's potentials take only one point at a time.
            return [evaluate(*point) for point in points]

    scales = get_physical(potential)
    return _scaled(at, units, scales["ro"], scales["vo"])


def _from_gala(potential: Any, units: Units | None) -> Function:
    def at(points: Reals, time: float) -> Any:
        return potential.energy(points.T, t=time).value

    length = potential.units["length"]
    if not length.is_equivalent("kpc"):
        return _scaled(at, None, 1, 1)
    return _scaled(at, units, length.to("kpc"), (length / potential.units["time"]).to("km/s"))


def _from_agama(potential: Any, units: Units | None) -> Function:
    import agama

    def at(points: Reals, time: float) -> Any:
        return potential.potential(points, t=time)

    own = agama.getUnits()
    if not own:
        return _scaled(at, None, 1, 1)
    # They are quantities if agama.setUnits() was given those.
    kpc, km_s = (
        float(reals(own[key], _KPC, powers, key)) for key, powers in (("length", LENGTH), ("velocity", VELOCITY))
    )
    return _scaled(at, units, kpc, km_s)


def _takes_three(function: Callable[..., Any]) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return False
    return sum(own.default is own.empty and own.kind <= own.POSITIONAL_OR_KEYWORD for own in parameters) == 3


def _from_function(function: Callable[..., Any], units: Units | None, trial: Reals) -> Function:
    apart = _takes_three(function)

    def evaluate(points: Reals) -> Reals:
        result = function(*points.T) if apart else function(points)
        is_vector = np.ndim(result) == points.ndim
        values = reals(result, units, ACCELERATION if is_vector else POTENTIAL, "the field's result")
        return values.T if apart else values

    def one_by_one(points: Reals) -> Reals:
        return np.array([evaluate(point) for point in points])

    # A function that was written for one point may accept many, and mix them up.
    try:
        together, alone = evaluate(trial), evaluate(trial[:1])
        if together.shape in ((len(trial),), trial.shape) and np.allclose(together[:1], alone, 1e-12, 0, True):
            return evaluate
    except (TypeError, ValueError, IndexError):
        pass
    if one_by_one(trial).shape not in ((len(trial),), trial.shape):
        raise InputError("a field's function must return a potential, or an acceleration, for each position")
    return one_by_one


def function_of(potential: Any, units: Units | None, trial: Reals) -> Function:
    """Adapts one potential. `trial` has five points at which a plain function may be tried."""
    package = _package_of(potential)
    if package is not None:
        return {"agama": _from_agama, "gala": _from_gala, "galpy": _from_galpy}[package](potential, units)
    if not callable(potential):
        raise InputError(
            f"a field is {potential!r}; it must be a Field, a galpy, gala or agama potential, or a function of position"
        )
    return _from_function(potential, units, trial)
