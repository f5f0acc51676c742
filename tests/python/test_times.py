"""Times with units, snapshots at exact times and running backwards, in Python, scenes and the command line."""

import json
from pathlib import Path

import numpy as np
import polyglow
import pytest
from astropy import units as u
from polyglow import Simulation

SCENE = """
[units]
length = "kpc"
mass = "1e10 Msun"
velocity = "km/s"
[[component]]
model = "plummer"
count = 200
"""
MYR = (1 * u.Myr).to_value(u.kpc * u.s / u.km)


def series(name):
    return [polyglow.load(path) for path in sorted(Path().glob(f"{name}_*.hdf5"))]


def test_all_front_ends_give_the_same_series(cli):
    Path("plain.toml").write_text(SCENE)
    Path("timed.toml").write_text(SCENE + '[solver]\ndt = "0.3 Myr"\n[run]\nuntil = "5 Myr"\nseries_every = "2Myr"')
    cli("run plain.toml --dt 0.3Myr --until 5Myr --series a.hdf5 --series-every 2Myr")
    cli("run timed.toml --series b.hdf5")
    from_scene, from_keywords = Simulation("timed.toml"), Simulation("plain.toml", dt=0.3 * u.Myr)
    expected = series("a")
    np.testing.assert_allclose([own.time for own in expected], np.array([0, 2, 4, 5]) * MYR, 1e-14)
    for found in (
        [own.positions for own in series("b")],
        [from_scene.positions for _ in from_scene.series()],
        [from_keywords.positions for _ in from_keywords.series("5 Myr", every=2 * u.Myr)],
    ):
        assert np.array_equal(found, [own.positions for own in expected])


def test_listed_times_are_the_only_snapshots_and_give_the_end(cli):
    summary = json.loads(cli("run figure-eight --series s.hdf5 --series-at 0.7,0.001,0.0011 --json"))
    assert [own.time for own in series("s")] == [0.001, 0.0011, 0.7]
    assert summary["time"] == 0.7
    assert list(Simulation("figure-eight").series(at=[-0.2, -0.1])) == [-0.1, -0.2]


def test_multiples_of_the_step_change_no_bit(cli):
    options = "run plummer --count 200 --dt 0.01 --until 0.3"
    cli(f"{options} --series s.hdf5 --series-every 0.1")
    cli(f"{options} --output plain.hdf5")
    assert len(series("s")) == 4
    assert np.array_equal(series("s")[-1].positions, polyglow.load("plain.hdf5").positions)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_resumed_series_is_that_of_an_unbroken_run(cli, sign):
    Path("in.toml").write_text(SCENE + f'[run]\nuntil = "{6 * sign} Myr"\nseries_every = "1.5 Myr"')
    cli("run in.toml --series whole.hdf5")
    job = "run in.toml --series parts.hdf5 --checkpoint last.hdf5 --resume"
    cli(f"{job} --until={3 * sign}Myr")
    cli(job)
    cli(job)
    assert len(series("whole")) == 5
    assert np.array_equal([own.positions for own in series("parts")], [own.positions for own in series("whole")])
    assert "past the end" in cli(f"{job} --until={sign}Myr", 2)
    assert "another run" in cli(f"run in.toml --series whole.hdf5 --until={-sign}Myr", 2)


@pytest.mark.parametrize(
    "keywords",
    [{"dt": 0.01}, {"block_steps": True}, {"integrator": "hermite"}, {"dt": 0.01, "solver": "tree", "devices": [0, 0]}],
)
def test_backwards_is_forwards_with_the_velocities_reversed(sphere, keywords):
    own = sphere["direct"]
    back = Simulation(own, softening=0.05, **keywords)
    mirrored = Simulation(own, velocities=-own.velocities, softening=0.05, **keywords | {"dt": back.settings["dt"]})
    back.run_until(-0.25)
    mirrored.run_until(0.25)
    assert back.time == -0.25
    assert np.array_equal(back.positions, mirrored.positions)
    assert np.array_equal(back.velocities, -mirrored.velocities)
    back.run_until(0)
    assert np.abs(back.positions - own.positions).max() < 1e-3
    assert np.abs(back.velocities - own.velocities).max() < 1e-2


def test_the_command_line_rewinds_a_run(cli):
    cli("run figure-eight --until 3 --output later.hdf5")
    cli(
        "run later.hdf5 --until -1 --output earlier.hdf5 --diagnostics log.csv --frame back.png --colour-by speed --size 64x48"
    )
    run = Simulation("figure-eight")
    run.run_until(-1)
    assert polyglow.load("earlier.hdf5").time == -1
    np.testing.assert_allclose(polyglow.load("earlier.hdf5").positions, run.positions, atol=1e-4)
    assert np.all(np.diff(np.genfromtxt("log.csv", delimiter=",", names=True)["time"]) < 0)
    before = run.time
    run.step(-2)
    assert run.time < before
    run.step(2)
    assert run.time == pytest.approx(before)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run figure-eight --until 2Gyr", "--until has a unit, but the system has no physical units"),
        ("run solar-system --until 2kpc", "The units are s, day, yr"),
        ("run solar-system --dt=-1yr", "above 0"),
        ("run solar-system --G 1 --until 1yr", "no physical units"),
        ("run fountain --count 100 --until -1", "cannot go backwards"),
        ("run solar-system --series-every 1yr", "--series"),
    ],
)
def test_refuses_bad_times(cli, arguments, words):
    assert words in cli(arguments, 2)
