"""The OpenCL devices."""

import os
from typing import NamedTuple

from . import _engine
from ._errors import DeviceError

_first_user: int | None = None


class Device(NamedTuple):
    """An OpenCL device. The keyword `devices` takes its `number`."""

    number: int
    name: str
    platform: str
    is_gpu: bool
    memory_bytes: int
    has_double_precision: bool


def claim_drivers() -> None:
    """Raises in a forked copy of a process that has used the drivers, where any call to them would hang."""
    global _first_user
    if _first_user is None:
        _first_user = os.getpid()
    elif _first_user != os.getpid():
        raise DeviceError(
            "OpenCL cannot be used in a process that was forked after its first use; "
            "use threads, or multiprocessing.get_context('spawn')"
        )


def devices() -> list[Device]:
    """Lists the OpenCL devices, with GPUs first. The list is empty if there is no driver."""
    claim_drivers()
    return [Device(*row) for row in _engine.devices()]
