import numpy as np
import polyglow
import pytest


def test_a_box_runs_to_a_redshift_and_is_measured(tmp_path):
    run = polyglow.Simulation("cosmic-web", count=16**3, box=20, cosmology={"redshift": 9})
    before = run.analyse()
    run.run_until("z=1")
    after = run.analyse()
    assert (run.time, before.redshift, after.redshift) == (0.5, pytest.approx(9), 1)
    assert after.power_spectrum.k[0] == pytest.approx(1.276 * 2 * np.pi / 20, rel=1e-3)
    assert after.power_spectrum.power[0] > 10 * before.power_spectrum.power[0]
    assert not before.haloes
    assert after.haloes[0].count >= 32
    run.save(tmp_path / "end.hdf5")
    saved = polyglow.load(tmp_path / "end.hdf5")
    assert saved.redshift == 1
    np.testing.assert_allclose(saved.velocities, run.velocities, rtol=1e-6)


def test_arrays_take_a_box():
    run = polyglow.Simulation(positions=[[0, 0, 0], [1.25, 0, 0]], masses=[1, 0], box=1, softening=0)
    np.testing.assert_allclose(run.positions[1], [0.25, 0, 0])
    assert run.accelerations[1, 0] == pytest.approx(-14.75354042, rel=1e-5)


def test_a_bad_cosmology_is_named():
    with pytest.raises(polyglow.InputError, match="omega_matter, omega_lambda, h and redshift"):
        polyglow.Simulation("cosmic-web", cosmology={"omega": 0.3})
