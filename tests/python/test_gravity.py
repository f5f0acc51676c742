import numpy as np
import polyglow
import pytest
from astropy import constants
from astropy import units as u


def exact(positions, masses, targets, softening=0.0):
    offsets = positions - targets[:, None]
    squares = np.sum(offsets**2, axis=2) + softening**2
    inverse = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)
    return np.einsum("ij,ijk->ik", masses * inverse**3, offsets), -(inverse @ masses)


def errors(found, truth):
    return np.linalg.norm(found - truth, axis=1) / np.linalg.norm(truth, axis=1)


def save_table(name, positions, masses, **more):
    columns = {"mass": masses, "x": positions[:, 0], "y": positions[:, 1], "z": positions[:, 2], **more}
    np.savez(name, **columns)


def test_two_masses_obey_newton():
    positions = [[0, 0, 0], [2, 0, 0]]
    np.testing.assert_allclose(polyglow.accelerations(positions, [1, 3]), [[0.75, 0, 0], [-0.25, 0, 0]], 1e-6)
    np.testing.assert_allclose(polyglow.potentials(positions, 2, G=3), [-3, -3], 1e-6)
    assert polyglow.potentials(positions, 1, targets=[1, 0, 0]) == pytest.approx(-2, 1e-6)
    assert polyglow.accelerations(positions, 1, targets=np.ones((4, 5, 3))).shape == (4, 5, 3)
    assert polyglow.accelerations(positions, 1, targets=np.ones((0, 3))).shape == (0, 3)


@pytest.mark.parametrize(
    ("solver", "options", "keywords"),
    [
        ("tree", "--softening 0.01", {"softening": 0.01}),
        ("tree", "--softening 0 --devices 0,0 --G 4.3e4", {"devices": [0, 0], "G": 4.3e4}),
        ("large", "--softening 0.01 --devices 0,0,0", {"softening": 0.01}),
        ("large", "--softening 0.03 --softening-kernel spline", {"softening": 0.03, "softening_kernel": "spline"}),
        ("direct", "--softening 0.02 --softening-kernel spline", {"softening": 0.02, "softening_kernel": "spline"}),
        ("direct", "--softening 0 --precision double", {"precision": "double"}),
    ],
)
def test_has_the_bits_of_the_command_line_in_every_call(cli, sphere, solver, options, keywords):
    own = sphere[solver]
    # The second system is near enough in size to be loaded in place of the first.
    for positions in (own.positions, own.positions[::-1] * 1.01):
        save_table("in.npz", positions, own.masses)
        cli(f"forces in.npz --output out.csv {options}")
        expected = np.loadtxt("out.csv", delimiter=",", skiprows=1)
        accelerations, potentials = polyglow.forces(positions, own.masses, **keywords)
        assert np.array_equal(accelerations, expected[:, 1:4])
        assert np.array_equal(potentials, expected[:, 4])


def test_takes_a_softening_for_each_particle(cli, sphere):
    own = sphere["direct"]
    for softenings in (np.where(np.arange(len(own)) % 2, 0.01, 0.3), np.where(np.arange(len(own)) % 3, 0.01, 0.3)):
        save_table("in.npz", own.positions, own.masses, softening=softenings)
        cli("forces in.npz --output out.csv")
        expected = np.loadtxt("out.csv", delimiter=",", skiprows=1)[:, 1:4]
        assert np.array_equal(polyglow.accelerations(own.positions, own.masses, softening=softenings), expected)
    targets = own.positions[:50] + 0.01
    found = polyglow.potentials(own.positions, own.masses, softening=softenings, targets=targets)
    np.testing.assert_allclose(found, exact(own.positions, own.masses, targets, softenings)[1], 1e-5)


@pytest.mark.parametrize("solver", ["large", "tree", "direct"])
def test_targets_have_the_accuracy_inside_and_far_outside(sphere, solver):
    own = sphere[solver]
    random = np.random.default_rng(1)
    targets = random.normal(size=(300, 3)) * 10 ** random.uniform(-1, 3, (300, 1))
    accelerations, potentials = polyglow.forces(own.positions, own.masses, targets=targets, softening=0.01)
    truth = exact(own.positions, own.masses, targets, 0.01)
    assert np.quantile(errors(accelerations, truth[0]), 0.99) < 1e-3
    np.testing.assert_allclose(potentials, truth[1], 1e-3)


def test_which_particles_are_tracers_may_change_between_calls(sphere):
    own = sphere["direct"]
    for massless in (slice(0, 100), slice(200, 300)):
        masses = own.masses.copy()
        masses[massless] = 0
        found = polyglow.accelerations(own.positions, masses)
        assert errors(found, exact(own.positions, masses, own.positions)[0]).max() < 1e-3


def test_keeps_the_digits_of_a_small_clump_far_away(sphere):
    own = sphere["direct"]
    positions = own.positions.copy()
    positions[:100] = 50 + 1e-5 * positions[:100]
    assert (
        errors(polyglow.accelerations(positions, own.masses), exact(positions, own.masses, positions)[0]).max() < 1e-3
    )


@pytest.mark.parametrize(
    "variant",
    [
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=0)[::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: a.astype(np.float16),
        lambda a: a.astype(np.float32),
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.longdouble),
        lambda a: np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape),
        np.ma.array,
        np.ndarray.tolist,
    ],
)
def test_takes_any_type_order_and_stride(sphere, variant):
    positions, masses = (
        a.astype(np.float16).astype(float) for a in (sphere["direct"].positions, sphere["direct"].masses)
    )
    assert np.array_equal(
        polyglow.accelerations(variant(positions), variant(masses)), polyglow.accelerations(positions, masses)
    )


def with_value(array, place, value):
    changed = np.array(array, float)
    changed[place] = value
    return changed


X = np.arange(15.0).reshape(5, 3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"positions": X.T}, r"positions has the shape \(3, 5\).*transpose"),
        ({"positions": X[:0]}, "positions is empty"),
        ({"positions": X * 1j}, "positions must be an array of real numbers"),
        ({"positions": with_value(X, (3, 1), np.nan)}, r"positions\[3\]"),
        ({"positions": np.ma.masked_equal(X, 7)}, r"positions\[2\]"),
        ({"masses": np.ones(4)}, r"masses has the shape \(4,\)"),
        ({"masses": with_value(np.ones(5), 2, -1)}, r"masses\[2\] is -1"),
        ({"softening": with_value(np.ones(5), 4, np.inf)}, r"softening\[4\]"),
        ({"softening": -1}, "softening is -1"),
        ({"softening": 1 * u.kpc}, "softening has a unit"),
        ({"accuracy": 2}, "accuracy is 2; it must be a number that is from 1e-5 to 0.1"),
        ({"solver": "fmm"}, "'direct', 'tree'"),
        ({"solver": "tree", "precision": "double"}, 'solver="direct"'),
        ({"positions": X * u.kpc}, "masses has no unit"),
        ({"positions": X * u.s, "masses": 1 * u.kg}, "positions has the unit 's'"),
    ],
)
@pytest.mark.parametrize("call", [polyglow.accelerations, polyglow.Simulation])
def test_names_what_is_wrong(call, arguments, words):
    with pytest.raises(ValueError, match=words):
        call(**{"positions": X, "masses": 1} | arguments)


def test_names_bad_targets_and_keywords():
    with pytest.raises(ValueError, match=r"targets\[1\]"):
        polyglow.potentials(X, 1, targets=with_value(X, (1, 0), np.nan))
    with pytest.raises(ValueError, match="targets has the shape"):
        polyglow.potentials(X, 1, targets=X[:, :2])
    with pytest.raises(TypeError, match="did you mean 'softening'"):
        polyglow.potentials(X, 1, softning=1)


def test_quantities_set_the_units_and_g():
    found = polyglow.accelerations([[0, 0, 0]] * u.km, 1 * u.Mearth, targets=[6.371e6, 0, 0] * u.m, softening=1 * u.cm)
    assert u.allclose(found[0], -constants.GM_earth / (6371 * u.km) ** 2, 1e-6)
    depth = polyglow.potentials([[0, 0, 0], [1, 0, 0]] * u.au, [1, 0] * u.Msun)[1]
    assert u.allclose(depth, -constants.GM_sun / u.au, 1e-6)


def test_works_again_after_release():
    before = polyglow.potentials(X, 1)
    polyglow.release()
    assert np.array_equal(polyglow.potentials(X, 1), before)
