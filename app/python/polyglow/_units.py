"""Physical units. astropy is imported only if the caller has given a quantity."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from . import _engine
from ._errors import InputError

# A dimension is the powers of length, mass and velocity.
Dimension = tuple[int, int, int]
NUMBER = (0, 0, 0)
LENGTH = (1, 0, 0)
MASS = (0, 1, 0)
VELOCITY = (0, 0, 1)
TIME = (1, 0, -1)
FREQUENCY = (-1, 0, 1)
ACCELERATION = (-1, 0, 2)
POTENTIAL = (0, 0, 2)
ENERGY = (0, 1, 2)
MOMENTUM = (0, 1, 1)
DENSITY = (-3, 1, 0)
GRAVITY = (1, -1, 2)

# The engine has these units of time. From the longest down, each with its seconds.
_YEAR = 365.25 * 86400
_TIME_UNITS = {"Gyr": 1e9 * _YEAR, "Myr": 1e6 * _YEAR, "yr": _YEAR, "d": 86400.0, "s": 1.0}


def is_quantity(value: object) -> bool:
    return hasattr(value, "to_value") and getattr(value, "unit", None) is not None


def as_quantity(value: Any) -> Any:
    """Turns a table's column that has a unit, or a list of quantities, into a quantity. Anything else stays."""
    listed = isinstance(value, list | tuple) and len(value) > 0 and is_quantity(value[0])
    if not listed and (getattr(value, "unit", None) is None or is_quantity(value)):
        return value
    from astropy.units import Quantity

    return Quantity(value if listed else np.ma.filled(value, np.nan), None if listed else value.unit)


@dataclass(frozen=True)
class Units:
    """What a system's numbers stand for, in cm, g and cm/s."""

    length: float
    mass: float
    velocity: float
    # The caller's own astropy units, if there are any. Results are then quantities.
    given: tuple[Any, Any, Any] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, units: "Units | Sequence[Any]") -> "Units":
        """Takes the units of length, mass and velocity, as texts such as "1e10 Msun" or as astropy's units."""
        if isinstance(units, Units):
            return units
        if isinstance(units, str) or len(units) != 3:
            raise InputError("units must be those of length, mass and velocity, such as ('kpc', 'Msun', 'km/s')")
        length, mass, velocity = (
            _engine.parse_unit(unit, number) if isinstance(unit, str) else _size_in(unit, cgs, "units")
            for unit, number, cgs in zip(units, (0, 1, 3), ("cm", "g", "cm/s"), strict=True)
        )
        return cls(length, mass, velocity)

    @classmethod
    def of_quantities(cls, positions: Any, masses: Any, velocities: Any = None) -> Self | None:
        """Returns the units of the arrays if they are quantities. With no velocities, the unit of those is km/s."""
        arrays = {"positions": positions, "masses": masses, "velocities": velocities}
        plain = [name for name, array in arrays.items() if array is not None and not is_quantity(array)]
        if not any(is_quantity(array) for array in arrays.values()):
            return None
        if plain:
            raise InputError(f"{plain[0]} has no unit, and the other arrays have; give all of them one, or none")
        from astropy import units as u

        given = (positions.unit, masses.unit, u.km / u.s if velocities is None else velocities.unit)
        length, mass, velocity = map(_size_in, given, ("cm", "g", "cm/s"), arrays)
        return cls(length, mass, velocity, given)

    @property
    def time(self) -> float:
        """The unit of time, in seconds."""
        return self.length / self.velocity

    @property
    def G(self) -> float:
        """The gravitational constant in these units."""
        return _engine.gravitational_constant(self.length, self.mass, self.velocity)

    def astropy(self, dimension: Dimension) -> Any:
        """Returns astropy's unit for these powers of length, mass and velocity."""
        from astropy import units as u

        bases = self.given or (u.Unit(self.length * u.cm), u.Unit(self.mass * u.g), u.Unit(self.velocity * u.cm / u.s))
        return u.CompositeUnit(1, bases, dimension)


def _size_in(unit: Any, cgs: str, name: str) -> float:
    try:
        return float((1 * unit).to_value(cgs))
    except (ValueError, AttributeError) as error:
        raise InputError(f"{name} has the unit '{unit}'; it must be one that converts to {cgs}") from error


def plain(value: Any, units: Units | None, dimension: Dimension, name: str) -> Any:
    """Converts a quantity to numbers in these units. Anything else is taken to be in them already."""
    value = as_quantity(value)
    if not is_quantity(value):
        return value
    if units is None and dimension != NUMBER and value.unit != "":
        raise InputError(f"{name} has a unit, but the system has no physical units; give plain numbers, or state them")
    try:
        return value.to_value(units.astropy(dimension) if units else "")
    except ValueError as error:
        raise InputError(f"{name} has the wrong unit: {error}") from error


def plain_time(value: Any, name: str) -> Any:
    """Converts a quantity to a text such as "2.0 Gyr", which gives the same bits as on the command line."""
    if not is_quantity(value):
        return value
    unit = str(value.unit) if str(value.unit) in _TIME_UNITS else "s"
    if not value.isscalar or not value.unit.is_equivalent("s"):
        raise InputError(f"{name} is {value}; it must be one time")
    return f"{float(value.to_value(unit))!r} {unit}"


def with_unit(value: Any, units: Units | None, dimension: Dimension) -> Any:
    """Makes a result a quantity, if the caller gave quantities."""
    if units is None or units.given is None or value is None:
        return value
    quantity = value << units.astropy(dimension)
    if dimension != TIME:
        return quantity
    return quantity.to(next((name for name, seconds in _TIME_UNITS.items() if seconds < 10 * units.time), "s"))
