"""The analysis, against analytic models and plain sums."""

import json
from pathlib import Path

import numpy as np
import polyglow
import pytest
from polyglow import Simulation

A = 3 * np.pi / 16  # The scale of a Plummer sphere in Henon's units.
FRACTIONS = np.array([0.1, 0.25, 0.5, 0.75, 0.9])


def radii_of(component):
    return [component.r10, component.r25, component.r50, component.r75, component.r90]


def test_a_moving_plummer_sphere_has_its_analytic_values():
    own = polyglow.load("plummer", count=60_000)
    place, motion = np.array([30, -20, 5]), np.array([3, 1, -2])
    run = Simulation(
        positions=own.positions + place, velocities=own.velocities + motion, masses=own.masses, softening=0.005, dt=0.01
    )
    (sphere,) = run.analyse(bins=np.geomspace(0.15, 5, 9)).components.values()
    np.testing.assert_allclose(sphere.centre, place, atol=0.02)
    np.testing.assert_allclose(sphere.velocity, motion, atol=0.002)
    assert sphere.bound_mass == pytest.approx(1, abs=2e-3)
    assert (sphere.kinetic, sphere.potential, sphere.energy) == pytest.approx((0.25, -0.5, -0.25), 0.02)
    np.testing.assert_allclose(radii_of(sphere), A / np.sqrt(FRACTIONS ** (-2 / 3) - 1), 0.03)

    profile = sphere.profile
    inner, outer = ((1 + (A / r) ** 2) ** -1.5 for r in (profile.inner, profile.outer))
    np.testing.assert_allclose(profile.enclosed_mass, outer, 0.04)
    np.testing.assert_allclose(
        profile.density, (outer - inner) / (4 * np.pi / 3 * (profile.outer**3 - profile.inner**3)), 0.06
    )
    for dispersion in (
        profile.dispersion,
        profile.radial_dispersion,
        profile.polar_dispersion,
        profile.azimuthal_dispersion,
    ):
        np.testing.assert_allclose(dispersion, (6 * np.hypot(profile.radius, A)) ** -0.5, 0.05)
    assert np.abs(profile.rotation).max() < 0.03


def test_a_tilted_ring_of_tracers_rotates_as_kepler_says():
    random = np.random.default_rng(2)
    radius, angle = np.repeat(random.uniform(1, 2, 2000), 2), np.repeat(random.uniform(0, np.pi, 2000), 2)
    angle[::2] += np.pi
    first, second = np.array([1, 0, 0]), np.array([0, 0.6, 0.8])
    positions = radius[:, None] * (np.outer(np.cos(angle), first) + np.outer(np.sin(angle), second))
    velocities = (np.outer(-np.sin(angle), first) + np.outer(np.cos(angle), second)) / np.sqrt(radius[:, None])
    run = Simulation(positions=positions, velocities=velocities, masses=0, field="point-mass,mass=1", dt=0.01)
    for _ in range(2):
        (ring,) = run.analyse(bins=np.linspace(1, 2, 6)).components.values()
        np.testing.assert_allclose(ring.centre, 0, atol=1e-6)
        np.testing.assert_allclose(ring.axis, np.cross(first, second), atol=1e-6)
        np.testing.assert_allclose(ring.profile.rotation, ring.profile.radius**-0.5, 5e-3)
        assert ring.profile.radial_dispersion.max() < 1e-3
        assert ring.r50 == pytest.approx(1.5, 0.02)
        run.step(-3)


@pytest.fixture(scope="module")
def stripped():
    """A satellite with a tenth of its particles in a core and the rest in a long stream, beside a heavy host."""
    random = np.random.default_rng(3)
    core, host = polyglow.load("plummer", count=400, seed=2), polyglow.load("plummer", count=1000)
    along = random.uniform(-3, 3, (3600, 1))
    stream = 40 * np.hstack([np.cos(along), np.sin(along), 0 * along]) + random.normal(size=(3600, 3))
    return {
        "positions": np.vstack([core.positions + np.array([40, 0, 0]), stream, 10 * host.positions]),
        "velocities": np.vstack([core.velocities, random.normal(size=(3600, 3)), 3 * host.velocities])
        + np.array([0, 2, 0]),
        "masses": np.concatenate([np.full(4000, 1 / 400), 90 * host.masses]),
        "types": ["star"] * 4000 + ["halo"] * 1000,
        "softening": 0.02,
        "dt": 0.01,
    }


def test_the_bound_mass_of_a_stripped_satellite_is_that_of_plain_unbinding(stripped):
    satellite = Simulation(**stripped).analyse().components["star1"]
    np.testing.assert_allclose(satellite.centre, [40, 0, 0], atol=0.15)
    positions, velocities, masses = (stripped[key][:4000] for key in ("positions", "velocities", "masses"))
    inverse = 1 / np.sqrt(sum(np.subtract.outer(x, x) ** 2 for x in positions.T) + 0.02**2)
    np.fill_diagonal(inverse, 0)
    kinetic = np.sum((velocities - satellite.velocity) ** 2, axis=1) / 2
    bound = np.ones(4000, bool)
    for _ in range(30):
        potentials = -inverse @ (masses * bound)
        bound = kinetic + potentials < 0
    assert 0.9 < satellite.bound_mass < 1.2
    assert satellite.bound_mass == pytest.approx(masses[bound].sum(), 0.01)
    assert satellite.energy == pytest.approx(np.sum((masses * (kinetic + potentials / 2))[bound]), 0.02)


@pytest.mark.parametrize("solver", ["tree", "direct"])
def test_neither_the_split_nor_looking_changes_a_bit(stripped, solver):
    runs = [
        Simulation(**stripped, solver=solver, **more) for more in ({}, {"devices": [0, 0, 0], "shares": [1, 0, 3]}, {})
    ]
    found = []
    for run in runs[:2]:
        run.step(2)
        own = run.analyse().components["star1"]
        found.append((repr(own), own.profile.dispersion.tobytes()))
        run.step(2)
    runs[2].step(4)
    assert found[0] == found[1]
    assert all(np.array_equal(run.positions, runs[2].positions) for run in runs)


def test_a_disk_is_bound_by_its_own_galaxy_alone(cli):
    components = json.loads(cli("analyse collision --count 12000 --json"))["components"]
    assert [own["name"] for own in components] == ["halo1", "disk1", "bulge1", "halo2", "disk2", "bulge2"]
    assert all(own["bound_mass"] > 0.95 * own["mass"] for own in components)
    alone = Simulation("galaxy", count=6000).totals()
    ratio = sum(own["mass"] for own in components[:3]) / polyglow.load("galaxy", count=6000).masses.sum()
    assert sum(own["energy"] for own in components[:3]) == pytest.approx(alone.energy * ratio**2, 0.1)
    disk = components[1]["profile"]
    assert disk["rotation"][-3] > 2 * disk["radial_dispersion"][-3]


def test_two_galaxies_in_one_group_are_measured_about_the_same_one():
    for seed in (1, 2, 3):
        both = polyglow.load("collision", count=9000, seed=seed)
        halo, disk, bulge = Simulation(both, groups=0).analyse(0).components.values()
        assert halo.off_centre
        assert np.linalg.norm([disk.centre - halo.centre, bulge.centre - halo.centre], axis=1).max() < 1.5
        assert min(disk.bound_mass / disk.mass, bulge.bound_mass / bulge.mass) > 0.4
    assert not any(own.off_centre for own in Simulation(both).analyse(0).components.values())


ELEMENTS = {
    "semi_major_axis": 2.0,
    "eccentricity": 0.6,
    "inclination": 130.0,
    "node": 40.0,
    "periapsis": 200.0,
    "longitude": 300.0,
}


def test_orbital_elements_are_those_of_the_scene_in_every_report(cli):
    orbit = ", ".join(f"{key} = {value}" for key, value in ELEMENTS.items())
    point = '[[component]]\nmodel = "point"\n'
    Path("in.toml").write_text(f"{point}mass = 3\n{point}mass = 1\norbit = {{ {orbit} }}")
    (found,) = json.loads(cli("analyse in.toml --json"))["orbits"]
    assert found == pytest.approx({"body": 1, "primary": 0, **ELEMENTS, "period": np.pi * 8**0.5}, 1e-9)
    assert vars(Simulation("in.toml").analyse().orbits[0]) == pytest.approx(found, 1e-6)
    assert "eccentricity" in cli("analyse in.toml")

    job = "run in.toml --diagnostics log.csv --checkpoint last.hdf5 --resume"
    cli(f"{job} --analyse --until 3")
    cli(f"{job} --analyse --until 6")
    log = np.genfromtxt("log.csv", delimiter=",", names=True)
    np.testing.assert_allclose(log["body1_eccentricity"], 0.6, 1e-4)
    np.testing.assert_allclose(log["body1_longitude"], (300 + 360 * log["time"] / found["period"]) % 360, atol=0.01)
    np.testing.assert_allclose(3 * log["star1_vx"] + log["star2_vx"], log["px"], atol=1e-9)
    assert "with these columns" in cli(f"{job} --until 7", 2)


def test_a_moon_orbits_its_planet_and_a_visitor_nothing():
    run = Simulation(
        positions=[[0, 0, 0], [1, 0, 0], [1.002, 0, 0], [5, 0, 0]],
        velocities=[[0, 0, 0], [0, 1, 0], [0, 1 + np.sqrt(3e-6 / 0.002), 0], [0, 1, 0]],
        masses=[1, 3e-6, 0, 0],
    )
    planet, moon, visitor = run.analyse().orbits
    assert (planet.primary, moon.primary, visitor.primary) == (0, 1, 0)
    assert moon.semi_major_axis == pytest.approx(0.002, 1e-6)
    assert visitor.eccentricity == pytest.approx(4)
    assert np.isnan(visitor.period)


def test_refuses_bad_shells(cli):
    assert "--edges must be" in cli("analyse figure-eight --edges 2,1", 2)
    with pytest.raises(ValueError, match="bins must be at most 128"):
        Simulation("figure-eight").analyse(500)
