"""Times polyglow.accelerations on a Plummer sphere, beside pytreegrav if that is installed.

usage: python tests/benchmarks/python_gravity.py [COUNT]
"""

import importlib.util
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import polyglow
from numpy.typing import NDArray

Reals = NDArray[np.float64]
SOFTENING = 0.001

count = int(float(sys.argv[1])) if len(sys.argv) > 1 else 1_000_000
sphere = polyglow.load("plummer", count=count)
positions, masses = sphere.positions, sphere.masses
checked = np.random.default_rng(0).choice(count, 1000, replace=False)


def exact(softening: float) -> Reals:
    """Sums the accelerations of the checked particles in double precision."""
    rows = []
    for at in positions[checked]:
        offsets = positions - at
        squares = np.einsum("ij,ij->i", offsets, offsets) + softening**2
        squares[squares == 0] = 1
        rows.append((masses / (squares * np.sqrt(squares))) @ offsets)
    return np.array(rows)


def measure(name: str, call: Callable[[], Reals], truth: Reals, repeats: int) -> None:
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        found = call()
        seconds.append(time.perf_counter() - start)
    errors = np.linalg.norm(found[checked] - truth, axis=1) / np.linalg.norm(truth, axis=1)
    print(
        f"{name:<52} first {seconds[0]:8.4f} s, then {np.median(seconds[1:]):8.4f} s; "
        f"error: median {np.median(errors):.1e}, 99% {np.quantile(errors, 0.99):.1e}",
        flush=True,
    )


print(f"{count} particles on {polyglow.devices()[0].name}")
repeats = 21 if polyglow.devices()[0].is_gpu else 5
newtonian = exact(0)
call = partial(polyglow.accelerations, positions, masses)
measure("polyglow, no options", call, newtonian, repeats)
measure(f"polyglow, softening {SOFTENING}", partial(call, softening=SOFTENING), exact(SOFTENING), repeats)
for accuracy in (1e-2, 5e-3, 1e-4):
    measure(f"polyglow, accuracy {accuracy}", partial(call, accuracy=accuracy), newtonian, repeats)
singles = positions.astype(np.float32), masses.astype(np.float32)
measure("polyglow, from float32", partial(polyglow.accelerations, *singles), newtonian, repeats)

if importlib.util.find_spec("pytreegrav"):
    import pytreegrav

    # Numba compiles in the first call.
    for quadrupole, theta in ((False, 0.7), (False, 0.35), (True, 0.7), (True, 0.52)):
        peer = partial(
            pytreegrav.Accel, positions, masses, theta=theta, quadrupole=quadrupole, method="tree", parallel=True
        )
        measure(f"pytreegrav, theta {theta}, {'quadrupoles' if quadrupole else 'monopoles'}", peer, newtonian, 2)
        # A shared machine's speed drifts, so Polyglow is timed again beside each.
        measure("polyglow, no options", call, newtonian, repeats)
