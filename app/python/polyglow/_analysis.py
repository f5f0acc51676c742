"""What Simulation.analyse() returns. docs/analysis.md defines each quantity."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Reals
from ._units import DENSITY, ENERGY, LENGTH, MASS, TIME, VELOCITY, Units, with_unit


@dataclass(frozen=True, eq=False)
class Profile:
    """Each array has a value for each spherical shell."""

    count: NDArray[np.int64]
    radius: Reals
    inner: Reals
    outer: Reals
    density: Reals
    enclosed_mass: Reals
    dispersion: Reals
    radial_dispersion: Reals
    polar_dispersion: Reals
    azimuthal_dispersion: Reals
    radial_velocity: Reals
    rotation: Reals


@dataclass(frozen=True, eq=False)
class Component:
    """The particles of one type in one group. The energies are those of the bound ones, in their own frame."""

    name: str
    count: int
    mass: float
    centre: Reals
    velocity: Reals
    axis: Reals
    off_centre: bool
    bound_mass: float
    kinetic: float
    potential: float
    energy: float
    r10: float
    r25: float
    r50: float
    r75: float
    r90: float
    profile: Profile = field(repr=False)


@dataclass(frozen=True)
class Orbit:
    """The osculating orbit of one particle about another, by their indices. Angles are in degrees."""

    body: int
    primary: int
    semi_major_axis: float
    eccentricity: float
    inclination: float
    node: float
    periapsis: float
    longitude: float
    period: float


@dataclass(frozen=True, eq=False)
class PowerSpectrum:
    """Each array has a value for each bin. The power includes the shot noise."""

    k: Reals
    power: Reals
    modes: NDArray[np.int64]
    shot_noise: float


@dataclass(frozen=True, eq=False)
class Halo:
    """A group of friends of friends. Its radius is the rms distance of its mass from its centre."""

    count: int
    mass: float
    centre: Reals
    velocity: Reals
    radius: float


@dataclass(frozen=True)
class Analysis:
    time: float
    components: dict[str, Component]
    """They are by names such as "disk1", which are a type and a group counted from 1."""
    orbits: list[Orbit]
    power_spectrum: PowerSpectrum | None = None
    """Only a periodic box has this and the rest, which are plain numbers in the input's units."""
    dark_matter_spectrum: PowerSpectrum | None = None
    haloes: list[Halo] = field(default_factory=list, repr=False)
    linking_length: float | None = None
    redshift: float | None = None


_DIMENSIONS = {
    name: dimension
    for dimension, names in {
        LENGTH: "centre radius inner outer r10 r25 r50 r75 r90 semi_major_axis",
        MASS: "mass bound_mass enclosed_mass",
        VELOCITY: "velocity dispersion radial_dispersion polar_dispersion azimuthal_dispersion radial_velocity rotation",
        ENERGY: "kinetic potential energy",
        DENSITY: "density",
        TIME: "time period",
    }.items()
    for name in names.split()
}


def _box_from(whole: dict[str, Any]) -> Analysis:
    def plain(values: dict[str, Any]) -> dict[str, Any]:
        return {key: np.array(value) if isinstance(value, list) else value for key, value in values.items()}

    matter, dark = (
        None if whole[key] is None else PowerSpectrum(**plain(whole[key]))
        for key in ("power_spectrum", "dark_matter_spectrum")
    )
    haloes = [Halo(**plain(own)) for own in whole["haloes"]]
    return Analysis(whole["time"], {}, [], matter, dark, haloes, whole["linking_length"], whole["redshift"])


def analysis_from(text: str, units: Units | None) -> Analysis:
    """Converts the JSON of `polyglow analyse`, which has null for NaN."""

    def value_of(key: str, value: Any) -> Any:
        if key == "profile":
            return Profile(**members(value))
        if isinstance(value, list):
            value = np.array(value, np.int64 if key == "count" else np.float64)
        value = np.nan if value is None else value
        return with_unit(value, units, _DIMENSIONS[key]) if key in _DIMENSIONS else value

    def members(values: dict[str, Any]) -> dict[str, Any]:
        return {key: value_of(key, value) for key, value in values.items()}

    whole = json.loads(text)
    if "box" in whole:
        return _box_from(whole)
    return Analysis(
        value_of("time", whole["time"]),
        {own["name"]: Component(**members(own)) for own in whole["components"]},
        [Orbit(**members(own)) for own in whole["orbits"]],
    )
