import sys
import types

import gala.potential as gp
import numpy as np
import polyglow
import pytest
from astropy import units as u
from gala.units import galactic
from galpy import potential as galpy
from galpy.orbit import Orbit
from polyglow import Field, Simulation

KPC = ("kpc", "Msun", "km/s")
RANDOM = np.random.default_rng(5)
POINTS = RANDOM.normal(size=(400, 3)) * 10 ** RANDOM.uniform(-1, 1.5, (400, 1))


def worst(found, truth):
    return np.quantile(np.linalg.norm(found - truth, axis=1) / np.linalg.norm(truth, axis=1), 0.99)


def tracers(field, positions=POINTS, **keywords):
    return Simulation(positions=positions, masses=0, field=field, **{"dt": 0.01} | keywords)


def disk(x, y, z):
    return -2 / np.sqrt(x**2 + y**2 + (3 + np.hypot(z, 0.3)) ** 2)


@pytest.mark.parametrize(
    ("function", "field"),
    [
        (disk, Field("miyamoto-nagai", mass=2, radius=3, height=0.3)),
        (lambda x: -1 / (np.linalg.norm(x, axis=1) + 2), Field("hernquist", mass=1, radius=2)),
        # These two would accept many points, and mix them up.
        (lambda x: -1 / np.linalg.norm(x), Field("point-mass", mass=1)),
        (lambda x: -x / np.linalg.norm(x) ** 3, Field("point-mass", mass=1)),
    ],
)
def test_a_function_gives_the_force_of_its_analytic_twin(function, field):
    run, twin = tracers(function), tracers(field)
    assert run.sampled_fields[0].error < 1e-4
    assert "force error" in run.notes[-1]
    assert worst(run.accelerations, twin.accelerations) < 1e-4
    differences = run.potentials - twin.potentials
    assert np.ptp(differences) < 1e-5 * np.abs(twin.potentials).max()


@pytest.mark.parametrize("precision", ["single", "double"])
def test_the_devices_evaluate_several_grids_as_the_host_does(precision):
    bar = polyglow.sample_field(
        lambda x: np.log(1 + x**2 @ [1, 1.5, 2]) / 2 + 1e4, extent=20, scale=0.1, tolerance=1e-3
    )
    lump = polyglow.sample_field(lambda x: disk(*(x - [1, 2, 3]).T), extent=100, centre=(1, 2, 3))
    assert bar.shape[2] > 1
    assert lump.shape[2] == 1
    # Some points are beyond the first grid, and some on its axis.
    points = np.concatenate([POINTS, [[0, 0, 1], [0, 0, -30], [1e-9, 0, 2]]])
    run = tracers([bar, Field("point-mass", mass=1e-30), lump], points, precision=precision)
    expected = bar.accelerations(points) + lump.accelerations(points)
    errors = np.abs(run.accelerations - expected)
    # A coefficient has 48 bits, which is 4e-11 in this potential. On the axis, that is divided by 1e-4.
    assert errors[:-3].max() < (2e-5 if precision == "single" else 1e-8)
    assert errors[-3:].max() < (2e-5 if precision == "single" else 4e-7)
    np.testing.assert_allclose(run.potentials, bar.potentials(points) + lump.potentials(points), 1e-6)
    radii = np.linalg.norm(points, axis=1)
    inside = (radii > 10 * bar.scale) & (radii < 20)  # The error is measured in this range.
    truth = -points * [1, 1.5, 2] / (1 + points**2 @ [1, 1.5, 2])[:, None]
    assert bar.error / 5 < worst(bar.accelerations(points)[inside], truth[inside]) < 2 * bar.error < 2e-3


def test_a_fast_star_from_the_centre_stays_within_the_grid():
    def halo(x):
        radius = np.linalg.norm(x, axis=1)
        return -np.log1p(radius) / radius

    ends = []
    for field in (halo, Field("nfw", mass=1, radius=1)):
        run = Simulation(positions=[[1e-3, 0, 0]], velocities=[[0, 1.2, 0]], masses=0, field=field, dt=0.01)
        run.run_until(20)
        ends.append(run.positions)
    assert np.linalg.norm(ends[1]) > 5
    np.testing.assert_allclose(*ends, atol=2e-3)
    with pytest.warns(polyglow.AccuracyWarning, match="beyond a sampled field's extent"):
        tracers(polyglow.sample_field(halo, extent=1), [[3, 0, 0]]).run_until(0.1)


def test_an_orbit_with_no_options_follows_galpy_backwards():
    run = Simulation(
        positions=[[8, 0, 1]] * u.kpc,
        velocities=[[30, 180, 60]] * u.km / u.s,
        masses=0 * u.Msun,
        field=galpy.MWPotential2014,
    )
    run.run_until(-1 * u.Gyr)
    orbit = Orbit([8 * u.kpc, 30 * u.km / u.s, 180 * u.km / u.s, 1 * u.kpc, 60 * u.km / u.s, 0 * u.rad])
    # Its integrators in C would take Ctrl-C away from Python for the rest of the process.
    orbit.integrate(np.linspace(0, -1, 101) * u.Gyr, galpy.MWPotential2014, method="dop853")
    expected = [coordinate(-1 * u.Gyr, quantity=False) for coordinate in (orbit.x, orbit.y, orbit.z)]
    np.testing.assert_allclose(run.positions[0].to_value("kpc"), expected, atol=0.01)


def test_gala_potentials_come_in_the_units_of_the_system():
    halo = gp.LogarithmicPotential(v_c=200 * u.km / u.s, r_h=10, q1=1, q2=0.9, q3=0.8, phi=0.3, units=galactic)
    for potential in (gp.MilkyWayPotential(version="v2"), halo):
        run = Simulation(positions=1000 * POINTS * u.pc, masses=0 * u.Msun, field=potential, dt=1 * u.Myr)
        truth = potential.acceleration(POINTS.T).T
        assert (
            worst(run.accelerations.to_value(truth.unit), truth.value)
            < max(1e-4, 2 * run.sampled_fields[0].error)
            < 2e-3
        )


@pytest.mark.parametrize("own_units", [{}, {"length": 2.0, "velocity": 10.0}])
def test_an_object_with_the_interface_of_agama_is_converted(monkeypatch, own_units):
    monkeypatch.setitem(sys.modules, "agama", types.SimpleNamespace(getUnits=lambda: own_units))
    kind = type("Potential", (), {"__module__": "agama", "potential": lambda self, x, t: disk(*x.T)})
    field = polyglow.sample_field(kind(), extent=100, units=KPC)
    length, velocity = own_units.get("length", 1), own_units.get("velocity", 1)
    np.testing.assert_allclose(field.potentials(POINTS / 2), velocity**2 * disk(*POINTS.T / 2 / length), 1e-5)


def test_checkpoints_and_outputs_carry_the_samples(cli):
    run = tracers(disk, velocities=[0.1, 0.2, 0], integrator="hermite")
    run.run_until(-1)
    run.checkpoint("last.hdf5")
    run.save("out.hdf5")
    run.step(-5)
    cli("run last.hdf5 --steps 5 --devices 0,0 --output exact.hdf5")
    assert np.array_equal(polyglow.load("exact.hdf5").positions, run.positions)
    with open("around.toml", "w") as scene:
        scene.write('input = "out.hdf5"\n[[field]]\nmodel = "sampled"')
    cli(f"run around.toml --until={run.time!r} --output near.hdf5")
    np.testing.assert_allclose(polyglow.load("near.hdf5").positions, run.positions, 1e-5, 1e-5)


@pytest.mark.parametrize(
    ("field", "words"),
    [
        (lambda x: np.cross(x, [0, 0, 1]), "must have a potential"),
        (lambda x: np.sqrt(50 - np.linalg.norm(x, axis=-1)), "not finite at"),
        (lambda x: np.ones(7), "must return a potential"),
        (galpy.DehnenBarPotential(), "changes with time"),
        (3.5, "must be a Field"),
        (Field("nfw", mass=1), "a nfw field needs its radius"),
        (Field("nfw", mass=1, radius=1, hight=2), "'mass', 'radius', 'position'"),
        (Field("hernquist", mass=-1, radius=1), "the mass of a hernquist field is -1"),
        ("sampled", "must have samples"),
    ],
)
def test_refuses_what_cannot_be_a_field(field, words):
    with pytest.raises(ValueError, match=words):
        tracers(field)


def test_refuses_samples_in_other_units():
    with pytest.raises(ValueError, match="was sampled in"):
        tracers(polyglow.sample_field(disk, extent=10, units=KPC), units=("pc", "Msun", "km/s"))
