"""Samples a potential onto the grid of compute/model/physics/potential_grid.hpp, and measures the error of that."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _arrays, _engine
from ._arrays import Reals
from ._errors import AccuracyWarning, InputError
from ._potentials import Function, function_of
from ._units import ACCELERATION, LENGTH, POTENTIAL, Units, as_quantity, is_quantity, with_unit

_LARGEST_EXTENT = 3.086e25  # It is 10 Mpc, in cm.


@dataclass(frozen=True)
class SampledField:
    """A potential in the form that the devices evaluate. Lengths are in the `units` that it was sampled for."""

    error: float
    """The 99th percentile of the force's relative error, at points that are not on the grid."""
    extent: float
    """Beyond this distance from the centre, the force falls as the inverse square."""
    cut_off: bool
    """Whether the true force beyond the extent differs from that."""
    scale: float
    centre: tuple[float, ...]
    shape: tuple[int, ...]
    """The grid's nodes in radius, height and azimuth."""
    units: Units | None
    grid: _engine.Grid = field(repr=False)

    def _at(self, positions: Any) -> Reals:
        points = _arrays.points(positions, self.units, "positions")
        return self.grid.forces(points - self.centre).reshape(*points.shape[:-1], 4)

    def accelerations(self, positions: Any) -> Any:
        """Evaluates the sampled force on the host."""
        return with_unit(self._at(positions)[..., :3], self.units, ACCELERATION)

    def potentials(self, positions: Any) -> Any:
        """Evaluates the sampled potential on the host."""
        return with_unit(self._at(positions)[..., 3], self.units, POTENTIAL)


class _Source:
    """The sum of some functions, at offsets from a centre."""

    def __init__(self, potentials: Sequence[Any], units: Units | None, centre: Reals, scale: float) -> None:
        self._centre = centre
        self._scale = scale
        trial = centre + 1000 * scale * np.random.default_rng(0).normal(size=(5, 3))
        functions = [function_of(potential, units, trial) for potential in potentials]
        self._functions = [(function, function(trial).ndim == 2) for function in functions]

    def _evaluate(self, function: Function, offsets: Reals) -> Reals:
        flat = offsets.reshape(-1, 3) + self._centre
        # Some functions make a large array for each point.
        values = np.concatenate([function(part) for part in np.array_split(flat, 1 + len(flat) // 50_000)])
        return values.reshape(offsets.shape[:-1] + values.shape[1:])

    def _slope(self, potential: Function, offsets: Reals) -> Reals:
        """Returns the gradient by central differences, over a small part of the grid's own cells."""
        across = np.hypot(offsets[:, 0], offsets[:, 1])
        steps = 1e-3 * np.hypot(np.column_stack([across, across, offsets[:, 2]]), 3 * self._scale)
        shifts = steps[:, :, None] * np.eye(3)
        above, below = (self._evaluate(potential, offsets[:, None] + sign * shifts) for sign in (1, -1))
        return np.asarray((above - below) / (2 * steps))

    def _work(self, force: Function, path: Reals) -> Reals:
        """Returns the potential along the first axis of some paths, from 0 at their starts."""
        steps = np.diff(path, axis=0)
        abscissae, weights = np.polynomial.legendre.leggauss(3)
        gains = sum(
            weight / 2 * np.sum(self._evaluate(force, path[:-1] + (1 + place) / 2 * steps) * steps, axis=-1)
            for place, weight in zip(abscissae, weights, strict=True)
        )
        return -np.concatenate([np.zeros((1, *path.shape[1:-1])), np.cumsum(gains, axis=0)])

    def _integral(self, force: Function, nodes: Reals) -> Reals:
        """Returns the potential of a force. The paths go round the outside of the grid, and from its top and its
        bottom to the plane, so that none passes a singular centre."""
        radii = len(nodes)
        pole = nodes[:1, -1] * [0, 0, 1]
        top = self._work(force, np.concatenate([pole, nodes[:, -1]]))[1:]
        bottom = top[-1] + self._work(force, nodes[-1, ::-1])[-1] + self._work(force, nodes[::-1, 0])[::-1]
        columns = nodes.swapaxes(0, 1)
        lower = bottom + self._work(force, columns[:radii])
        upper = top + self._work(force, columns[: radii - 1 : -1])[::-1]
        values: Reals = np.concatenate([lower, upper]).swapaxes(0, 1)
        return values - np.median(values)

    def accelerations(self, offsets: Reals) -> Reals:
        parts = [
            self._evaluate(f, offsets) if is_force else -self._slope(f, offsets) for f, is_force in self._functions
        ]
        return np.asarray(np.sum(parts, axis=0))

    def potentials(self, nodes: Reals) -> Reals:
        parts = [self._integral(f, nodes) if is_force else self._evaluate(f, nodes) for f, is_force in self._functions]
        values = np.ascontiguousarray(np.sum(parts, axis=0))
        if not np.isfinite(values).all():
            where = nodes[~np.isfinite(values)][0] + self._centre
            raise InputError(
                f"the field is not finite at {where}; correct it, or give sample_field() a smaller extent or a larger scale"
            )
        return values


def _turned(vectors: Reals, angles: Reals) -> Reals:
    """Turns vectors about the z axis."""
    plane = (vectors[:, 0] + 1j * vectors[:, 1]) * np.exp(1j * angles)
    return np.column_stack([plane.real, plane.imag, vectors[:, 2]])


class _Probes:
    """Points at which the error is measured, each with a twin in the half-plane where the grid always has nodes."""

    def __init__(self, source: _Source, offsets: Reals) -> None:
        angles = np.arctan2(offsets[:, 1], offsets[:, 0])
        self._points = offsets
        self._twins = _turned(offsets, -angles)
        self._truth = source.accelerations(self._points)
        self._twins_truth = source.accelerations(self._twins)
        self.asymmetry = self._error(_turned(self._twins_truth, angles), self._truth)

    @staticmethod
    def _error(found: Reals, truth: Reals, components: Sequence[int] = (0, 1, 2)) -> float:
        sizes = np.linalg.norm(truth, axis=1)
        usable = np.isfinite(sizes) & (sizes > 0)
        errors = np.linalg.norm((found - truth)[:, components], axis=1)[usable] / sizes[usable]
        return float(np.quantile(errors, 0.99)) if len(errors) else 0.0

    def error(self, grid: _engine.Grid) -> float:
        return self._error(grid.forces(self._points)[:, :3], self._truth)

    def meridional_error(self, grid: _engine.Grid) -> float:
        """Returns the error that more azimuths would not reduce."""
        return self._error(grid.forces(self._twins)[:, :3], self._twins_truth, (0, 2))


def _spread_points(scale: float, extent: float) -> Reals:
    """Returns points that are even in the logarithm of the radius. Half of them are near the plane."""
    random = np.random.default_rng(1)
    directions = random.normal(size=(2000, 3))
    directions[::2, 2] *= 10 ** random.uniform(-2, 0, 1000)
    radii = np.exp(random.uniform(math.log(min(10 * scale, extent / 2)), math.log(extent), (2000, 1)))
    points: Reals = radii * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return points


def _ends_within(source: _Source, reach: float) -> bool:
    """Returns whether the force beyond that distance falls as the inverse square, or has too little strength to matter."""
    directions = np.array([[0.6, 0.0, 0.8], [-0.48, 0.8, -0.36], [-0.6, -0.8, 0.0]])
    radii = reach * 10.0 ** np.arange(-6, 2)
    pulls = source.accelerations((radii[:, None, None] * directions).reshape(-1, 3)).reshape(len(radii), -1, 3)
    edge, beyond = pulls[-2], 100 * pulls[-1]
    squared_speeds = radii * np.linalg.norm(pulls, axis=2).max(axis=1)
    return bool(
        not np.isfinite(beyond).all()
        or np.linalg.norm(beyond - edge) <= 1e-3 * np.linalg.norm(edge)
        or squared_speeds[-2:].max() <= 1e-4 * np.nanmax(squared_speeds)
    )


def _widened(source: _Source, reach: float, units: Units | None) -> float:
    """Returns an extent beyond which it does not matter where a particle goes, if there is one within reason."""
    limit = min(1e4 * reach, math.inf if units is None else _LARGEST_EXTENT / units.length)
    while 2 * reach <= limit and not _ends_within(source, reach):
        reach = min(10 * reach, limit)
    return reach


def _nodes(scale: float, spacing: float, radii: int, azimuths: int) -> Reals:
    heights = scale * np.sinh((np.arange(-radii, radii) + 0.5) * spacing)
    radius, z, angle = np.meshgrid(heights[radii:], heights, 2 * np.pi * np.arange(azimuths) / azimuths, indexing="ij")
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), z], axis=-1)


def _refine(
    source: _Source, probes: list[_Probes], scale: float, extent: float, tolerance: float
) -> tuple[_engine.Grid, tuple[int, ...], float]:
    """Makes the grid finer until it meets the tolerance, stops improving, or would be too large."""
    azimuths = 1 if max(own.asymmetry for own in probes) < tolerance / 4 else 16
    spacing = 0.1 if azimuths == 1 else 0.2
    best: tuple[_engine.Grid, tuple[int, ...], float] | None = None
    while True:
        radii = math.ceil(math.asinh(extent / scale) / spacing + 0.5) + _engine.Grid.margin
        if 2 * radii**2 * azimuths > _engine.Grid.most_nodes:
            break
        values = source.potentials(_nodes(scale, spacing, radii, azimuths))
        grid = _engine.Grid(scale, spacing, values)
        error = max(own.error(grid) for own in probes)
        if best is not None and error > 0.9 * best[2]:
            break
        best = grid, values.shape, error
        if error <= tolerance:
            break
        if azimuths > 1 and error > 2 * max(own.meridional_error(grid) for own in probes):
            azimuths *= 2
        else:
            spacing *= 0.7
    if best is None:
        raise InputError("the field's scale is too small for its extent; give a larger one")
    return best


def sample_field(
    potential: Any,
    *,
    around: Any = None,
    extent: Any = None,
    scale: Any = None,
    centre: Any = (0, 0, 0),
    tolerance: float = 1e-4,
    units: Units | Sequence[Any] | None = None,
) -> SampledField:
    """Samples a galpy, gala or agama potential, a function of position, or a list of those, for the keyword `field`.

    A Simulation does this itself. Call it to use one sampling in many runs, or to choose its grid.

    The grid reaches to `extent` from the `centre`, and resolves detail down to `scale` at its axis and in its plane.
    By default both follow from some positions that it is to be used `around`. A function gets plain numbers in the
    `units`, and returns the potential or the acceleration.
    """
    own_units = None if units is None else Units.of(units)
    size = as_quantity(around if extent is None else extent)
    if size is None:
        raise InputError("a field needs its extent, or some positions that it is to be used around; give one of them")
    if own_units is None and is_quantity(size):
        from astropy import units as u

        own_units = Units.of_quantities(size, 1 * u.Msun)
    middle = _arrays.finite(_arrays.vectors(centre, own_units, LENGTH, "centre", 1), "centre")[0]
    offsets = _arrays.points(np.zeros((0, 3)) if around is None else around, own_units, "around").reshape(-1, 3)
    offsets = _arrays.finite(offsets, "around")[:: 1 + len(offsets) // 2049] - middle
    distances = np.linalg.norm(offsets, axis=1)
    typical = distances[distances > 0] if distances.any() else np.ones(1)
    reach = float(100 * typical.max() if extent is None else _arrays.reals(extent, own_units, LENGTH, "extent"))
    usual = min(1e-5 * reach, 1e-3 * float(np.median(typical))) if distances.any() else 1e-5 * reach
    finest = usual if scale is None else float(_arrays.reals(scale, own_units, LENGTH, "scale"))
    if not (0 < finest < reach < math.inf and tolerance > 0):
        raise InputError("a field's tolerance and its scale must be above 0, and its extent must be above its scale")

    with np.errstate(all="ignore"):
        source = _Source(potential if isinstance(potential, list | tuple) else [potential], own_units, middle, finest)
        reach = _widened(source, reach, own_units) if extent is None else reach
        cut_off = not _ends_within(source, reach)
        sets = [_spread_points(finest, reach), offsets[(distances > 10 * finest) & (distances < reach)]]
        grid, shape, error = _refine(
            source, [_Probes(source, own) for own in sets if len(own)], finest, reach, tolerance
        )
    if error > max(tolerance, 1e-2):
        raise InputError(
            f"the sampled field errs by {error:.2g} of the force. It must have a potential, and be smooth away from its "
            "centre and its plane: sample each lump by itself, with sample_field(..., centre=...), or give a tolerance"
        )
    if error > max(tolerance, 1e-3):
        warnings.warn(f"the sampled field errs by {error:.2g} of the force", AccuracyWarning, stacklevel=2)
    return SampledField(error, reach, cut_off, finest, tuple(middle.tolist()), shape, own_units, grid)
