"""The keywords. The engine's table of settings checks their values, and a test holds these types to that table."""

import difflib
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, SupportsFloat, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _engine
from ._arrays import Reals, reals
from ._errors import InputError
from ._fields import Field, Obstacle, description, plain_properties
from ._sampling import SampledField, sample_field
from ._units import GRAVITY, LENGTH, NUMBER, Units, plain, plain_time

Path = str | os.PathLike[str]
# A number in the system's unit, a text such as "2 Gyr", or a quantity.
Time = SupportsFloat | str


class InputSettings(TypedDict, total=False):
    """How a file or a scene is opened."""

    count: int | float | None
    seed: int | None
    columns: str | Sequence[str] | None
    partial: bool | None
    isolated: bool | None
    box: float | None
    cosmology: dict[str, float] | None


class GravitySettings(TypedDict, total=False):
    """How forces are found."""

    G: SupportsFloat | None
    softening: ArrayLike | None
    softening_kernel: Literal["plummer", "spline"] | None
    solver: Literal["direct", "tree", "auto"] | None
    accuracy: float | None
    precision: Literal["single", "double"] | None
    devices: int | Sequence[int] | Literal["all"] | None
    shares: Sequence[float] | None


class Settings(InputSettings, GravitySettings, total=False):
    """The keywords of a Simulation, which are the command line's options. None leaves a setting to Polyglow."""

    dt: Time | None
    integrator: Literal["leapfrog", "hermite"] | None
    block_steps: bool | None
    shared_steps: bool | None
    step_tolerance: float | None
    own_softenings: bool | None
    softening_redshift: float | None
    type_softenings: Mapping[str, SupportsFloat] | None
    self_gravity: bool | None
    field: Any
    obstacle: Obstacle | str | Sequence[Obstacle | str] | None
    nozzle: Mapping[str, Any] | None
    force: Path | None
    set: Mapping[str, float] | None
    trust: bool | None


class View(TypedDict, total=False):
    """The keywords of a picture. What is left out comes from the scene, or is chosen to frame the particles."""

    size: tuple[int, int]
    target: ArrayLike | None
    direction: ArrayLike | None
    up: ArrayLike | None
    distance: SupportsFloat | None
    colour_by: Literal["component", "worker", "density", "speed", "mass", "projected-density"] | None
    exposure: float
    legend: bool


_DIMENSIONS = {"": NUMBER, "length": LENGTH, "length^3 / (mass time^2)": GRAVITY}
_TABLE = _engine.settings_table()


def given(keywords: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Returns the keywords that are not None. An unknown one is a TypeError, as it is for any function."""
    for key in keywords:
        if key not in known:
            near = difflib.get_close_matches(key, known, 1)
            advice = f"did you mean '{near[0]}'?" if near else "the keywords here are " + ", ".join(sorted(known))
            raise TypeError(f"unexpected keyword '{key}'; {advice}")
    return {key: value for key, value in keywords.items() if value is not None}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _plain_value(key: str, value: Any, units: Units | None) -> Any:
    kind, unit, _ = _TABLE.get(key, ("", "", []))
    if unit == "time":
        return plain_time(value, key)
    if kind == "number_by_type" and isinstance(value, Mapping):
        return {name: plain(own, units, _DIMENSIONS[unit], key) for name, own in value.items()}
    if kind == "number":
        value = plain(value, units, _DIMENSIONS[unit], key)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if key == "count" and isinstance(value, float) and value.is_integer():
        return int(value)
    if key == "devices" and isinstance(value, int):
        return [value]
    if key == "columns" and isinstance(value, list | tuple):
        return ",".join(value)
    if key == "obstacle":
        return [description(own, units) for own in _listed(value)]
    return plain_properties(value, units) if key == "nozzle" else value


def plain_keywords(keywords: Mapping[str, Any], units: Units | None) -> dict[str, Any]:
    """Converts all but the fields to plain values in these units."""
    return {key: _plain_value(key, value, units) for key, value in keywords.items() if key != "field"}


def plain_fields(
    value: Any, units: Units | None, positions: Callable[[], Reals]
) -> tuple[list[tuple[Any, ...]], list[SampledField]]:
    """Returns the engine's description of the keyword `field`, and the fields among it that are sampled."""
    entries = [part for entry in _listed(value) for part in _listed(entry)]
    analytic = [description(entry, units) for entry in entries if isinstance(entry, Field | str)]
    sampled = [entry for entry in entries if isinstance(entry, SampledField)]
    for own in sampled:
        # Codes differ in the last digits of a kiloparsec.
        if own.units and not (
            units and np.allclose([own.units.length / units.length, own.units.velocity / units.velocity], 1, 1e-6)
        ):
            raise InputError(
                f"a field was sampled in {own.units}, and the system has {units}; give sample_field() its units"
            )
    if others := [entry for entry in entries if not isinstance(entry, Field | str | SampledField)]:
        sampled.append(sample_field(others, around=positions(), units=units))
    return [*analytic, *(("sampled", {"position": own.centre}, own.grid) for own in sampled)], sampled


def plain_view(keywords: Mapping[str, Any], units: Units | None) -> dict[str, Any]:
    """Returns every key of a View, with plain values."""
    view: dict[str, Any] = dict.fromkeys(View.__annotations__) | {"size": (1280, 720), "exposure": 0, "legend": False}
    view |= given(keywords, View.__annotations__)
    shapes = {"size": (2,), "target": (3,), "direction": (3,), "up": (3,), "distance": (), "exposure": ()}
    for key, shape in shapes.items():
        if view[key] is None:
            continue
        array = reals(view[key], units, LENGTH if key in ("target", "distance") else NUMBER, key)
        if array.shape != shape or not np.isfinite(array).all():
            raise InputError(f"{key} is {view[key]!r}; it must be {shape[0] if shape else 1} finite number(s)")
        view[key] = (np.clip(array, 0, 1e6).astype(int) if key == "size" else array).tolist()
    return view
