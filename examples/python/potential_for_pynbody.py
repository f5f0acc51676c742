"""Finds the potential of a snapshot, and hands it to pynbody. Give it a snapshot, or it makes one of a galaxy."""

import sys

import polyglow
import pynbody

path = sys.argv[1] if len(sys.argv) > 1 else "galaxy.gadget"
if len(sys.argv) == 1:
    galaxy = polyglow.load("galaxy", count=50_000)
    with polyglow.Simulation(
        positions=3 * galaxy.positions,
        masses=galaxy.masses,
        types=galaxy.types,
        units=("kpc", "1e10 Msun", "km/s"),
        softening=0.1,
        dt=1,
    ) as made:
        made.save(path)

snapshot = pynbody.load(path)
snapshot.physical_units()  # kpc, solar masses and km/s
G = polyglow.Units.of(("kpc", "Msun", "km/s")).G
phi = polyglow.potentials(snapshot["pos"], snapshot["mass"], softening=0.1, G=G)
snapshot["phi"] = pynbody.array.SimArray(phi, "km^2 s^-2")

pynbody.analysis.center(snapshot, mode="pot", with_velocity=False)
profile = pynbody.analysis.profile.Profile(snapshot, ndim=3, type="log", rmin=0.5, rmax=50, nbins=6)
print("radius (kpc)  escape speed (km/s)")
for radius, potential in zip(profile["rbins"], profile["phi"], strict=True):
    print(f"{radius:12.1f}  {(-2 * potential) ** 0.5:19.1f}")
