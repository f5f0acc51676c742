"""What Polyglow writes is the same physical system to pynbody, yt, pandas and NumPy."""

import os
import subprocess

import h5py
import numpy as np
import pandas as pd
import pynbody
import pytest
import yt

KPC = 3.0856775814913673e21
MSUN = 1.98841e33
COUNT = 200

yt.set_log_level("critical")


def summary(masses, positions, velocities, epoch):
    """The total mass in Msun, the physical size in kpc, the rms peculiar speed in km/s, and Gyr or redshift."""
    masses, positions, velocities = (np.asarray(values, dtype=float) for values in (masses, positions, velocities))
    return [masses.sum(), np.sqrt(positions.var(axis=0).sum()), np.sqrt((velocities**2).sum(axis=1).mean()), float(epoch)]


def star_cluster(path):
    random = np.random.default_rng(1)
    masses, motion = random.uniform(0.5, 2, COUNT), random.normal(size=(COUNT, 6))
    header = "time = 12.5 Myr\nm[Msun] x[pc] y[pc] z[pc] vx[km/s] vy[km/s] vz[km/s]"
    np.savetxt(path, np.column_stack([masses, motion]), header=header)
    return summary(masses, motion[:, :3] / 1000, motion[:, 3:], 0.0125)


def swift_box(path, omega_lambda=0.7):
    """Gas and dark matter at redshift 3, in comoving Mpc with no h."""
    random = np.random.default_rng(2)
    positions, velocities = random.uniform(0, 10, (2, COUNT, 3)), random.normal(0, 100, (2, COUNT, 3))
    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs.update({"BoxSize": [10.0] * 3, "Redshift": 3.0, "Time": 0.0022})
        file.create_group("Cosmology").attrs.update(
            {"Cosmological run": 1, "h": 0.68, "Omega_m": 1 - omega_lambda, "Omega_lambda": omega_lambda}
        )
        file.create_group("Units").attrs.update(
            {
                "Unit length in cgs (U_L)": 1e3 * KPC,
                "Unit mass in cgs (U_M)": 1e10 * MSUN,
                "Unit time in cgs (U_t)": 1e3 * KPC / 1e5,
            }
        )
        for kind in range(2):
            file[f"PartType{kind}/Coordinates"] = positions[kind]
            file[f"PartType{kind}/Velocities"] = velocities[kind]
            file[f"PartType{kind}/Masses"] = np.full(COUNT, 9.5)
    return summary([2 * COUNT * 9.5e10], positions.reshape(-1, 3) * 1000 / 4, velocities.reshape(-1, 3), 3)


def box_of_matter_alone(path):
    return swift_box(path, omega_lambda=0)


def convert(*arguments):
    subprocess.run([os.environ["POLYGLOW"], "convert", *arguments], check=True)


def by_pynbody(path, cosmological):
    snapshot = pynbody.load(str(path))
    context = snapshot.conversion_context()
    arrays = (("mass", "Msol"), ("pos", "kpc"), ("vel", "km s^-1"))
    epoch = snapshot.properties["z"] if cosmological else snapshot.properties["time"].in_units("Gyr")
    return summary(*(snapshot[name].in_units(unit, **context) for name, unit in arrays), epoch)


def by_yt(path, cosmological):
    dataset = yt.load(path)
    particles = dataset.all_data()
    fields = (("particle_mass", "Msun"), ("particle_position", "kpc"), ("particle_velocity", "km/s"))
    epoch = dataset.current_redshift if cosmological else dataset.current_time.to("Gyr")
    return summary(*(particles["all", name].to(unit) for name, unit in fields), epoch)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("make", [star_cluster, swift_box, box_of_matter_alone])
@pytest.mark.parametrize(("kind", "files"), [("hdf5", 1), ("gadget1", 1), ("gadget2", 2), ("tipsy", 1)])
def test_snapshots_are_the_same_system(tmp_path, make, kind, files):
    expected = make(tmp_path / "input")
    output = tmp_path / "output"
    convert(tmp_path / "input", output, "--format", kind, "--files", str(files))
    cosmological = make is not star_cluster
    # The programs' solar masses differ by 3e-4.
    assert by_pynbody(output, cosmological) == pytest.approx(expected, rel=1e-3)
    assert by_yt(f"{output}.0" if files > 1 else output, cosmological) == pytest.approx(expected, rel=1e-3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["hdf5", "gadget2", "tipsy"])
def test_a_comoving_run_ends_with_the_right_physical_values(tmp_path, kind):
    """In a lattice that moves as a whole, nothing pulls, and the peculiar speed falls as 1 / a."""
    swift_box(tmp_path / "input")
    with h5py.File(tmp_path / "input", "r+") as file:
        lattice = np.mgrid[:4, :4, :4].reshape(3, -1).T * 2.5 + 1
        del file["PartType0"], file["PartType1"]
        file["PartType1/Coordinates"] = lattice
        file["PartType1/Velocities"] = np.full((64, 3), 10.0)
        file["PartType1/Masses"] = np.full(64, 60.16)
    output = tmp_path / "output"
    run = ["run", tmp_path / "input", "--until", "z=1", "--output", output, "--format", kind]
    subprocess.run([os.environ["POLYGLOW"], *run], check=True)
    expected = summary([64 * 60.16e10], lattice * 1000 / 2, np.full((64, 3), 5), 1)
    assert by_pynbody(output, cosmological=True) == pytest.approx(expected, rel=1e-3)
    assert by_yt(output, cosmological=True) == pytest.approx(expected, rel=1e-3)


def test_tables_need_no_options_and_keep_their_units(tmp_path):
    for name in ("a.csv", "a.npy"):
        convert("solar-system", tmp_path / name)
    table = pd.read_csv(tmp_path / "a.csv")
    assert list(table.columns[:8]) == ["id", "mass", "x", "y", "z", "vx", "vy", "vz"]
    assert table.G.to_numpy() == pytest.approx(4 * np.pi**2, rel=1e-4)
    assert np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1) == pytest.approx(table.to_numpy())
    assert pd.DataFrame(np.load(tmp_path / "a.npy")).to_numpy() == pytest.approx(table.to_numpy())

    table[table.mass < 0.5].to_csv(tmp_path / "planets.csv")
    convert(tmp_path / "planets.csv", tmp_path / "planets.npy")
    assert np.load(tmp_path / "planets.npy")["unit_length_cm"] == pytest.approx(1.495978707e13)
