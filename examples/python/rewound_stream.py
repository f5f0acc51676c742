"""Rewinds Palomar 5 from where it is today through galpy's Milky Way, and lets a cluster make its stream from there."""

import numpy as np
import polyglow
from astropy import units as u
from galpy.potential import MWPotential2014

today = [[7.8, 0.2, 16.6]] * u.kpc  # About where the cluster is, from the Galactic centre.
motion = [[-45.0, -115.0, -15.0]] * u.km / u.s
units = (u.kpc, u.Msun, u.km / u.s)
milky_way = polyglow.sample_field(MWPotential2014, extent=300 * u.kpc, units=units)
print(f"error of the sampled force: {milky_way.error:.1e}")

orbit = polyglow.Simulation(positions=today, velocities=motion, masses=0 * u.Msun, field=milky_way)
orbit.run_until(-2 * u.Gyr)

# The scene has G = M = 1, and is scaled to a cluster of this mass and size.
model = polyglow.load("plummer", count=2000)
mass, size = 3e4 * u.Msun, 25 * u.pc
speed = np.sqrt(4.30091e-3 * mass.value / size.value) * u.km / u.s
cluster = polyglow.Simulation(
    positions=orbit.positions + model.positions * size,
    velocities=orbit.velocities + model.velocities * speed,
    masses=model.masses * mass,
    time=orbit.time,
    field=milky_way,
    softening=4 * u.pc,
    dt=0.25 * u.Myr,
)
cluster.run_until(0)

remnant = cluster.analyse().components["star1"]
print(f"the remnant ends {np.linalg.norm(remnant.centre - today):.3f} from today's position")
print(f"bound fraction: {remnant.bound_mass / mass:.2f}")
cluster.render("rewound_stream.png", legend=True)
