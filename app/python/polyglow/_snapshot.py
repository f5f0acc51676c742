"""Reading files, which needs no device."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._arrays import Reals
from ._settings import InputSettings, Path, given, plain_keywords
from ._units import Units


@dataclass(eq=False)
class Snapshot:
    """A file's particles in its own order, with their values as it stores them."""

    positions: Reals = field(repr=False)
    velocities: Reals = field(repr=False)
    masses: Reals = field(repr=False)
    ids: NDArray[np.integer[Any]] = field(repr=False)
    types: NDArray[np.uint8] = field(repr=False)
    """They are numbered as in Gadget: gas, halo, disk, bulge, star and boundary."""
    groups: NDArray[np.uint8] = field(repr=False)
    softenings: Reals | None = field(repr=False)
    """They are Plummer-equivalent, and 0 where the file has none."""
    fields: dict[str, NDArray[Any]] = field(repr=False)
    """The file's other quantities by their names there, with NaN for the particles that lack one."""
    format: str
    time: float
    G: float
    units: Units | None
    softening_kernel: str
    box_size: float | None
    redshift: float | None
    notes: list[str]
    """They say what was assumed about the file."""

    def __len__(self) -> int:
        return len(self.masses)


def load(source: Path, *, fields: bool = True, **settings: Unpack[InputSettings]) -> Snapshot:
    """Reads a snapshot of any format, a checkpoint or a scene. With `fields` off, it skips the other quantities."""
    values = _engine.load(source, plain_keywords(given(settings, InputSettings.__annotations__), None), fields)
    values["units"] = values["units"] and Units(*values["units"])
    arrays = {name: np.asarray(own) for name, own in values["fields"].items()}
    # Polyglow's own HDF5 files have a density with no finite value, because yt needs one for gas.
    values["fields"] = {name: own for name, own in arrays.items() if own.dtype.kind != "f" or np.isfinite(own).any()}
    return Snapshot(**values)
