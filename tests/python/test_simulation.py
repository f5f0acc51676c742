import json
import typing
from pathlib import Path

import numpy as np
import polyglow
import pytest
from astropy import units as u
from PIL import Image
from polyglow import Field, Simulation, _engine


def assert_same_state(a, b):
    assert a.time == b.time
    assert np.array_equal(a.positions, b.positions)
    assert np.array_equal(a.velocities, b.velocities)


def test_every_setting_is_a_typed_keyword():
    hints = typing.get_type_hints(polyglow.Settings)
    for key, (kind, _, choices) in _engine.settings_table().items():
        kinds = typing.get_args(hints[key])
        assert (bool in kinds) == (kind == "flag"), key
        if kind == "choice":
            assert list(typing.get_args(kinds[0])) == choices


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("collision --count 9000", {"count": 9e3}),
        ("plummer --count 300 --softening 0.05,star=0.02 --block-steps --step-tolerance 0.01 --seed 4",
         {"count": 300, "softening": 0.05, "type_softenings": {"star": 0.02}, "block_steps": True, "step_tolerance": 0.01, "seed": 4}),
        ("figure-eight --field nfw,mass=2,radius=3", {"field": Field("nfw", mass=2, radius=3)}),
        ("plummer --count 300 --obstacle plane,position=0:0:-1 --field uniform,acceleration=0:0:-1",
         {"count": 300, "obstacle": polyglow.Obstacle("plane", position=(0, 0, -1)), "field": "uniform,acceleration=0:0:-1"}),
    ],
)  # fmt: skip
def test_has_the_bits_of_the_command_line(cli, options, keywords):
    summary = json.loads(cli(f"run {options} --until 0.3 --output cli.hdf5 --json"))
    run = Simulation(options.split()[0], **keywords)
    run.run_until(0.3)
    assert_same_state(run, polyglow.load("cli.hdf5"))
    assert run.totals().energy == summary["energy_final"]
    assert run.settings["dt"] == summary["dt"]


def test_arrays_and_loaded_snapshots_run_as_their_file_does(sphere):
    own = sphere["direct"]
    np.savez("in.npz", pos=own.positions, vel=own.velocities, mass=own.masses)
    runs = [
        Simulation("in.npz"),
        Simulation(polyglow.load("in.npz")),
        Simulation(positions=own.positions, velocities=own.velocities, masses=own.masses),
    ]
    for run in runs:
        run.step(3)
        assert_same_state(run, runs[0])
    with pytest.raises(ValueError, match="read-only"):
        runs[0].positions[0] = 0


def test_quantities_set_the_units():
    run = Simulation(
        positions=[[0, 0, 0], [1, 0, 0]] * u.au,
        velocities=[[0, 0, 0], [0, 29.78469, 0]] * u.km / u.s,
        masses=[1, 0] * u.Msun,
    )
    run.run_until(0.5 * u.yr)
    assert u.allclose(run.time, 0.5 * u.yr, 1e-14)
    assert u.allclose(run.positions[1], [-1, 0, 0] * u.au, atol=1e-3 * u.au)
    assert u.allclose(run.analyse().orbits[0].period, 365.257 * u.day, 1e-5)
    run.save("out.hdf5")
    assert polyglow.load("out.hdf5").units.length == pytest.approx(u.au.to("cm"))
    with pytest.raises(ValueError, match="change has the wrong unit"):
        run.kick([0, 0, 1] * u.kg)


@pytest.mark.parametrize("keywords", [{}, {"solver": "tree", "devices": [0, 0]}, {"integrator": "hermite"}])
def test_kicks_act_as_a_field_does_and_are_no_error(sphere, keywords):
    own = sphere["direct"]
    settings = {"positions": own.positions, "velocities": own.velocities, "masses": own.masses, "softening": 0.1}
    kicked = Simulation(**settings, **keywords)
    reference = Simulation(**settings, field=lambda x: np.sum(x**2, axis=-1), dt=1 / 512)
    for step in range(32):
        kicked.kick(-2 * kicked.positions / 128)
        kicked.run_until((step + 1) / 64)
        kicked.kick(-2 * kicked.positions / 128)
    reference.run_until(0.5)
    assert np.abs(kicked.positions - reference.positions).max() < 5e-3
    assert kicked.settings["dt"] == Simulation(**settings, **keywords).settings["dt"]


def test_a_kick_at_the_start_is_kept_by_checkpoints():
    run = Simulation("figure-eight", precision="double")
    before = run.velocities
    run.kick([0, 0, 0.25])
    np.testing.assert_allclose(run.velocities - before, [[0, 0, 0.25]] * 3, atol=1e-15)
    run.checkpoint("kicked.hdf5")
    resumed = Simulation("kicked.hdf5")
    for own in (run, resumed):
        own.run_until(2)
    assert_same_state(run, resumed)
    np.testing.assert_allclose(run.positions[:, 2], 0.5, 1e-6)


def test_replaces_particles_and_settings(sphere):
    own = sphere["direct"]
    run = Simulation(own, softening=0.05, dt=0.01, types="halo")
    run.step(2)
    run.set_particles(velocities=own.velocities / 2, positions=own.positions, time=1)
    fresh = Simulation(own, velocities=own.velocities / 2, time=1, softening=0.05, dt=0.01)
    for each in (run, fresh):
        each.step(2)
    assert_same_state(run, fresh)
    assert set(run.types) == {1}
    run.set_particles(positions=own.positions[:7], masses=1)
    run.set(softening=0.2, field=Field("uniform", acceleration=(0, 0, -1)), self_gravity=False)
    assert (len(run), run.settings["softening"]) == (7, 0.2)
    np.testing.assert_allclose(run.accelerations, [[0, 0, -1]] * 7)
    run.clear_external_forces()
    assert not run.accelerations.any()


def test_a_force_takes_new_parameters():
    Path("drag.cl").write_text(
        "real3 acceleration(real3 position, real3 velocity, real time, Parameters p) { return -p.drag * velocity; }"
    )
    run = Simulation(
        positions=[[0, 0, 0]], velocities=[[1, 0, 0]], masses=1, force="drag.cl", set={"drag": 1}, dt=0.001
    )
    run.run_until(1)
    run.set(set={"drag": 2})
    run.run_until(2)
    assert run.velocities[0, 0] == pytest.approx(np.exp(-3), 1e-4)
    run.run_until(1)
    assert run.velocities[0, 0] == pytest.approx(np.exp(-1), 1e-4)


def test_gives_its_gravity_at_any_points(sphere):
    run = Simulation(sphere["direct"], softening=0.05)
    run.step(2)
    targets = np.eye(3)
    expected = polyglow.forces(run.positions, run.masses, targets=targets, softening=0.05)
    assert all(map(np.array_equal, run.forces_at(targets), expected))


def test_checkpoints_go_on_anywhere_and_replace_no_other_results(cli):
    run = Simulation("plummer", count=400)
    run.step(3)
    run.checkpoint("last.hdf5")
    run.step(2)
    run.checkpoint("last.hdf5")
    run.step(4)
    cli("run last.hdf5 --steps 4 --output cli.hdf5")
    assert_same_state(run, polyglow.load("cli.hdf5"))
    other = Simulation("cli.hdf5")
    with pytest.raises(ValueError, match="pass overwrite=True"):
        other.checkpoint("last.hdf5")
    with pytest.raises(ValueError, match="input"):
        other.save("cli.hdf5")
    other.checkpoint("last.hdf5", overwrite=True)
    assert polyglow.load("last.hdf5").time == run.time


def test_saves_forces_and_warns_of_losses():
    run = Simulation("collision", count=500)
    run.save("out.hdf5", potentials=True)
    np.testing.assert_allclose(polyglow.load("out.hdf5").fields["Potential"], run.potentials, 1e-7)
    with pytest.warns(UserWarning, match="drops"):
        run.save("out.tipsy")


def test_warns_of_steps_that_are_too_long():
    with pytest.warns(polyglow.AccuracyWarning, match="smaller dt"):
        Simulation("figure-eight", dt=0.5, integrator="leapfrog").run_until(10)


def test_draws_the_picture_of_the_command_line(cli):
    cli("run collision --count 2000 --steps 2 --frame cli.png --size 200x120")
    run = Simulation("collision", count=2000)
    run.step(2)
    picture = run.render("own.png", size=(200, 120))
    assert picture.shape == (120, 200, 3)
    assert picture.max() > 100
    assert np.array_equal(picture, Image.open("own.png"))
    assert np.abs(picture.astype(int) - np.array(Image.open("cli.png").convert("RGB"))).max() <= 1
    assert "data:image/png;base64" in run._repr_html_()


def test_records_in_both_directions_and_changes_no_step():
    run, plain = (Simulation("figure-eight") for _ in range(2))
    done = []
    run.record("film.mp4", 1, frames=5, size=(64, 48), progress=done.append)
    plain.run_until(1)
    assert_same_state(run, plain)
    assert Path("film.mp4").stat().st_size > 0
    assert done[-1] == 1
    run.record("back.png", 0, frames=3, size=(64, 48))
    assert run.time == 0
    assert len(list(Path().glob("back*.png"))) == 3


def test_reports_progress(capsys):
    done = []
    run = Simulation("plummer", count=300)
    run.run_until(1, progress=done.append)
    assert done == sorted(done)
    assert done[0] < done[-1] == 1
    run.step(5, progress=True)
    assert "100%" in capsys.readouterr().err


def test_says_when_it_is_closed():
    with Simulation("figure-eight") as run:
        run.step()
    with pytest.raises(polyglow.Error, match="closed"):
        run.step()


def test_new_units_for_a_snapshot_bring_their_own_g():
    own = polyglow.load("plummer", count=100)
    arrays = {
        "positions": own.positions * u.pc,
        "velocities": own.velocities * u.km / u.s,
        "masses": own.masses * u.Msun,
    }
    for run in (Simulation(own, units=("pc", "Msun", "km/s")), Simulation(own, **arrays)):
        assert run.settings["G"] == pytest.approx(4.3009e-3, 1e-3)


def test_softenings_may_be_a_list_of_quantities():
    arrays = {"positions": [[0, 0, 0], [4, 0, 0]] * u.pc, "masses": 1 * u.Msun, "softening": [3 * u.pc, 0.003 * u.kpc]}
    for potentials in (polyglow.potentials(**arrays), Simulation(**arrays).potentials):
        assert potentials[0].to_value("km2/s2") == pytest.approx(-4.3009e-3 / 5, 1e-3)


def test_a_series_names_a_time_that_it_does_not_pass():
    with pytest.warns(UserWarning, match="does not pass time 5"):
        assert list(Simulation("figure-eight").series(0.2, at=[0.1, 5])) == [0.1]
