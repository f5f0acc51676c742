"""Analytic external fields, and obstacles."""

from collections.abc import Mapping
from typing import Any, Literal

from ._arrays import reals
from ._errors import InputError
from ._units import ACCELERATION, FREQUENCY, LENGTH, MASS, NUMBER, TIME, VELOCITY, Units

_DIMENSIONS = {
    "acceleration": ACCELERATION,
    "height": LENGTH,
    "mass": MASS,
    "pattern_speed": FREQUENCY,
    "period": TIME,
    "position": LENGTH,
    "radius": LENGTH,
    "speed": VELOCITY,
    "spread": VELOCITY,
    "velocity": VELOCITY,
    "width": LENGTH,
}


def plain_properties(properties: Mapping[str, Any], units: Units | None) -> dict[str, Any]:
    return {key: reals(value, units, _DIMENSIONS.get(key, NUMBER), key).tolist() for key, value in properties.items()}


class _Described:
    """A kind of object, and the values of its properties."""

    def __init__(self, kind: str, properties: dict[str, Any]) -> None:
        self._kind = kind
        self._properties = properties

    def __repr__(self) -> str:
        values = "".join(f", {key}={value!r}" for key, value in self._properties.items())
        return f"{type(self).__name__}({self._kind!r}{values})"


class Field(_Described):
    """An analytic external field, such as Field("nfw", mass=50, radius=8). docs/physics.md lists the properties."""

    def __init__(
        self,
        model: Literal[
            "uniform",
            "point-mass",
            "hernquist",
            "nfw",
            "miyamoto-nagai",
            "logarithmic",
            "triaxial-nfw",
            "bar",
            "milky-way",
        ],
        **properties: Any,
    ) -> None:
        super().__init__(model, properties)


class Obstacle(_Described):
    """A surface to bounce from, such as Obstacle("sphere", radius=2, restitution=0.5)."""

    def __init__(self, shape: Literal["sphere", "plane"], **properties: Any) -> None:
        super().__init__(shape, properties)


def description(value: object, units: Units | None) -> tuple[str, dict[str, Any]]:
    """Returns the kind and the plain properties of one of those, or of the command line's text for it."""
    if isinstance(value, _Described):
        return value._kind, plain_properties(value._properties, units)
    try:
        kind, *entries = str(value).split(",")
        numbers = {key: [float(n) for n in text.split(":")] for key, text in (entry.split("=") for entry in entries)}
    except ValueError as error:
        raise InputError(f"{value!r} must be a name and its values, such as 'nfw,mass=50,radius=8'") from error
    return kind, {key.strip(): own[0] if len(own) == 1 else own for key, own in numbers.items()}
