"""The part of a simulation that answers questions, none of which changes a later step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _engine
from ._analysis import Analysis, analysis_from
from ._arrays import Reals
from ._devices import claim_drivers
from ._errors import Error, InputError
from ._gravity import found_by
from ._units import ACCELERATION, ENERGY, LENGTH, MASS, MOMENTUM, POTENTIAL, TIME, VELOCITY, Units, with_unit


class Totals(NamedTuple):
    """The potential energy includes that in the external fields."""

    kinetic: float
    potential: float
    energy: float
    momentum: Reals


class State:
    """A system on its devices. Arrays are read-only copies in input order, and quantities if the input's were."""

    def __init__(self, run: _engine.Run, units: Units | None) -> None:
        self._open_run: _engine.Run | None = run
        self.units = units
        """The physical units, if the system has any."""
        # The arrays that have been fetched since the last change. A change replaces the dict, so a thread that is
        # still fetching adds to the old one.
        self._fetched: dict[str, Any] = {}

    @property
    def _run(self) -> _engine.Run:
        claim_drivers()
        if self._open_run is None:
            raise Error("the simulation has been closed; make a new one")
        return self._open_run

    def close(self) -> None:
        """Frees its devices now, without waiting for the garbage collector."""
        self._open_run = None
        self._fetched = {}

    def _array(self, name: str, fetch: Callable[[], dict[str, Any]]) -> Any:
        fetched = self._fetched
        if name not in fetched:
            arrays = fetch()
            for array in arrays.values():
                array.flags.writeable = False
            fetched |= arrays
        return fetched[name]

    def _column(self, name: str) -> Any:
        return self._array(name, self._run.particles)

    def _force(self, name: str) -> Any:
        return self._array(name, lambda: dict(zip(("accelerations", "potentials"), self._run.forces(), strict=True)))

    def __len__(self) -> int:
        return self._run.count()

    @property
    def time(self) -> float:
        time: float = with_unit(self._run.clock()[0], self.units, TIME)
        return time

    @property
    def steps(self) -> int:
        """The steps taken so far, in either direction."""
        return self._run.clock()[1]

    @property
    def positions(self) -> Reals:
        positions: Reals = with_unit(self._column("positions"), self.units, LENGTH)
        return positions

    @property
    def velocities(self) -> Reals:
        velocities: Reals = with_unit(self._column("velocities"), self.units, VELOCITY)
        return velocities

    @property
    def masses(self) -> Reals:
        masses: Reals = with_unit(self._column("masses"), self.units, MASS)
        return masses

    @property
    def softenings(self) -> Reals:
        softenings: Reals = with_unit(self._column("softenings"), self.units, LENGTH)
        return softenings

    @property
    def ids(self) -> NDArray[np.integer[Any]]:
        return np.asarray(self._column("ids"))

    @property
    def types(self) -> NDArray[np.uint8]:
        return np.asarray(self._column("types"))

    @property
    def groups(self) -> NDArray[np.uint8]:
        return np.asarray(self._column("groups"))

    @property
    def accelerations(self) -> Reals:
        """They include the external forces."""
        accelerations: Reals = with_unit(self._force("accelerations"), self.units, ACCELERATION)
        return accelerations

    @property
    def potentials(self) -> Reals:
        """They are per unit mass, and include the external fields."""
        potentials: Reals = with_unit(self._force("potentials"), self.units, POTENTIAL)
        return potentials

    @property
    def settings(self) -> dict[str, Any]:
        """The value of each setting in use. One that has no effect, or differs between components, is None."""
        return self._run.settings() | {"devices": self._run.devices()}

    @property
    def choices(self) -> list[str]:
        """A line for each value that Polyglow chose, which says what it is and why."""
        return self._run.choices()

    def totals(self) -> Totals:
        kinetic, potential, momentum = self._run.totals()
        energies = (with_unit(value, self.units, ENERGY) for value in (kinetic, potential, kinetic + potential))
        return Totals._make([*energies, with_unit(np.array(momentum), self.units, MOMENTUM)])

    def forces_at(self, targets: ArrayLike) -> tuple[Reals, Reals]:
        """Returns the accelerations and the potentials that the particles give at any points, with no external force."""
        points = _arrays.points(targets, self.units, "targets")
        return found_by(lambda *out: self._run.find_forces_at(points, *out), points.shape, self.units, "both")

    def analyse(self, bins: int | ArrayLike | None = None) -> Analysis:
        """Measures each component and the orbits of a few bodies. `bins` is a number of shells, or their edges."""
        if bins is None or isinstance(bins, int | np.integer):
            if bins is not None and bins < 0:
                raise InputError(f"bins is {bins}; it must be 0 or more")
            return analysis_from(self._run.analyse(None if bins is None else int(bins), []), self.units)
        edges = _arrays.reals(bins, self.units, LENGTH, "bins").ravel().tolist()
        return analysis_from(self._run.analyse(None, edges), self.units)
