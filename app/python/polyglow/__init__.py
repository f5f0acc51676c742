"""Fast gravity and N-body simulation on any GPU. docs/python.md is the manual."""

from . import _engine
from ._analysis import Analysis, Component, Halo, Orbit, PowerSpectrum, Profile
from ._devices import Device, devices
from ._errors import AccuracyError, AccuracyWarning, DeviceError, Error, InputError, NotFiniteError
from ._fields import Field, Obstacle
from ._gravity import accelerations, forces, potentials, release
from ._sampling import SampledField, sample_field
from ._settings import Settings, View
from ._simulation import Simulation
from ._snapshot import Snapshot, load
from ._state import Totals
from ._units import Units

__version__: str = _engine.version

__all__ = [
    "AccuracyError",
    "AccuracyWarning",
    "Analysis",
    "Component",
    "Device",
    "DeviceError",
    "Error",
    "Field",
    "Halo",
    "InputError",
    "NotFiniteError",
    "Obstacle",
    "Orbit",
    "PowerSpectrum",
    "Profile",
    "SampledField",
    "Settings",
    "Simulation",
    "Snapshot",
    "Totals",
    "Units",
    "View",
    "accelerations",
    "devices",
    "forces",
    "load",
    "potentials",
    "release",
    "sample_field",
]
