"""Follows the orbit and the bound mass of a satellite that sinks into its host."""

from pathlib import Path

import numpy as np
import polyglow

run = polyglow.Simulation(Path(__file__).parent.parent / "sinking-satellite.toml")
assert run.units is not None
gyr = 1e9 * 365.25 * 86400 / run.units.time

print("time (Gyr)  distance (kpc)  bound fraction")
for time in run.series():  # The scene gives the end and the interval.
    host, satellite = run.analyse(bins=0).components.values()
    distance = np.linalg.norm(satellite.centre - host.centre)
    print(f"{time / gyr:10.2f}  {distance:14.1f}  {satellite.bound_mass / satellite.mass:14.3f}")
run.render("sinking_satellite.png", legend=True)
