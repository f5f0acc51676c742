import struct
from pathlib import Path

import h5py
import numpy as np
import polyglow
import pytest

POSITIONS = np.arange(15.0).reshape(5, 3)
NAN = np.nan


def test_a_table_keeps_its_numbers_names_and_long_integers():
    Path("stars.csv").write_bytes(
        "\ufeffmass,x,y,z,source,name,age\r\n1,0,0,0,5853498713190525697,α Cen,4.8\r\n2,1,0,0,7,Vega,\r\n".encode()  # noqa: RUF001
    )
    table = polyglow.load("stars.csv")
    assert table.masses.tolist() == [1, 2]
    assert table.fields["source"].tolist() == [5853498713190525697, 7]
    assert table.fields["name"][1] == "Vega"
    np.testing.assert_array_equal(table.fields["age"], [4.8, NAN])
    assert polyglow.load("stars.csv", fields=False).fields == {}


def test_arrays_keep_their_shapes():
    spin = np.arange(10.0).reshape(5, 2)
    np.savez("in.npz", pos=POSITIONS, mass=np.ones(5), spin=spin, flag=np.arange(5) > 2)
    fields = polyglow.load("in.npz").fields
    assert np.array_equal(fields["spin"], spin)
    assert fields["flag"].tolist() == [0, 0, 0, 1, 1]


def test_hdf5_fields_follow_their_particles():
    with h5py.File("in.hdf5", "w") as file:
        for name, rows, order in (("PartType0", slice(0, 2), [3, 1]), ("PartType4", slice(2, 5), [0, 4, 2])):
            file[f"{name}/Coordinates"] = POSITIONS[rows]
            file[f"{name}/Masses"] = np.ones(len(order))
            file[f"{name}/PolyglowIndex"] = order
            file[f"{name}/Parent"] = 2**60 + np.arange(5)[rows]
        file["PartType0/Density"] = [10.0, 20.0]
        file["PartType4/Abundances/Iron"] = [1.0, 2.0, 3.0]
    own = polyglow.load("in.hdf5")
    assert (own.fields["Parent"] - 2**60).tolist() == (own.positions[:, 0] / 3).tolist() == [2, 1, 4, 0, 3]
    np.testing.assert_array_equal(own.fields["Density"], [NAN, 20, NAN, 10, NAN])
    np.testing.assert_array_equal(own.fields["Abundances/Iron"], [1, NAN, 3, NAN, 2])


def test_plain_hdf5_joins_the_fields_of_its_groups():
    with h5py.File("in.hdf5", "w") as file:
        for name, rows in (("gas", slice(0, 2)), ("stars", slice(2, 5))):
            file[f"{name}/pos"] = np.tile(POSITIONS[rows], (2, 1))
            file[f"{name}/mass"] = np.ones(len(file[f"{name}/pos"]))
        file["stars/age"] = np.arange(6.0)
    np.testing.assert_array_equal(polyglow.load("in.hdf5").fields["age"], [NAN] * 4 + list(range(6)))


@pytest.mark.parametrize("labelled", [False, True])
def test_gadget_blocks_go_to_the_types_that_have_them(labelled):
    header = struct.pack("<6i6d2d2i6i2i", 2, 3, 0, 0, 0, 0, *[1.0] * 6, 0, 0, 0, 0, 2, 3, 0, 0, 0, 0, 0, 1).ljust(
        256, b"\0"
    )
    blocks = {"HEAD": header, "POS ": POSITIONS, "VEL ": POSITIONS, "ID  ": np.arange(5, dtype="<i4").tobytes()}
    blocks |= {"U   ": np.array([7, 8]), "RHO ": np.array([1, 2]), "ACCE": -POSITIONS}
    with open("snap", "wb") as file:
        for label, block in blocks.items():
            data = block if isinstance(block, bytes) else block.astype("<f4").tobytes()
            file.writelines(
                struct.pack("<i", len(record)) + record + struct.pack("<i", len(record))
                for record in [label.encode() + struct.pack("<i", len(data) + 8)] * labelled + [data]
            )
    fields = polyglow.load("snap").fields
    np.testing.assert_array_equal(fields["U"], [7, 8, NAN, NAN, NAN])
    np.testing.assert_array_equal(fields["RHO"], [1, 2, NAN, NAN, NAN])
    assert np.array_equal(fields["ACCE" if labelled else "block number 7"], -POSITIONS)


def test_tipsy_has_its_gas_and_its_stars_values():
    gas, star = [1, 0, 0, 0, 0, 0, 0, 5, 1e4, 0.1, 0.02, -3], [1, 1, 0, 0, 0, 0, 0, 0.01, 9, 0.1, -2]
    Path("in.tipsy").write_bytes(struct.pack(">d6i23f", 0, 2, 3, 1, 0, 1, 0, *gas, *star))
    fields = polyglow.load("in.tipsy").fields
    expected = {
        "density": [5, NAN],
        "temperature": [1e4, NAN],
        "metals": [0.02, 0.01],
        "formation_time": [NAN, 9],
        "potential": [-3, -2],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(fields[name], values, 1e-7)


def test_nemo_and_every_stored_version_open(root):
    fixtures = root / "tests" / "fixtures"
    for path in [fixtures / "files" / "nemo_snapshot.bin", *fixtures.glob("*.hdf5")]:
        assert np.array_equal(polyglow.load(path).positions, polyglow.load(path, fields=False).positions)


def test_names_a_file_that_is_missing():
    with pytest.raises(ValueError, match="there is no file 'absent'"):
        polyglow.load("absent")
