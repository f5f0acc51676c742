import re

import numpy as np
import pytest


@pytest.fixture
def example(root, python):
    return lambda name: python(str(root / "examples" / "python" / name))


def table_in(output):
    return np.array([line.split() for line in output.splitlines() if re.fullmatch(r"[\d. ]+", line)], float).T


def test_the_satellite_sinks_and_is_stripped(example):
    time, distance, bound = table_in(example("sinking_satellite.py"))
    assert time.tolist() == [0.25 * k for k in range(11)]
    assert distance[0] == pytest.approx(60, abs=2)
    assert distance[-3:].mean() < 25
    assert bound[0] > 0.99
    assert 0.05 < bound[-1] < 0.7


def test_the_stream_ends_where_the_cluster_is_today(example):
    error, miss, bound = map(float, re.findall(r"\d\.[\de-]+", example("rewound_stream.py")))
    assert error < 1e-4
    # The stars that leave make the cluster recoil. A tenth of a km/s adds up to 0.2 kpc in this time.
    assert miss < 0.5
    assert 0.05 < bound < 0.95


def test_pynbody_gets_the_potential(example):
    _, escape = table_in(example("potential_for_pynbody.py"))
    assert len(escape) == 6
    assert np.all(np.diff(escape) < 0)
    assert 100 < escape[0] < 1000


def test_the_manual_runs(root, python):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs" / "python.md").read_text(), re.DOTALL)
    assert len(blocks) > 4
    python("-c", "\n".join(blocks))
