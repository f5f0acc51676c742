"""The tests import the installed package. POLYGLOW names the program that they compare it with."""

import os
import subprocess
import sys
from pathlib import Path

import polyglow
import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def cli():
    def run(arguments, status=0):
        done = subprocess.run([os.environ["POLYGLOW"], *arguments.split()], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


@pytest.fixture(scope="session")
def python():
    def run(*arguments, **environment):
        done = subprocess.run(
            [sys.executable, *arguments],
            capture_output=True,
            text=True,
            check=False,
            env=os.environ | environment,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def sphere():
    """Plummer spheres for each solver, and one so large that the tree is calibrated by probes."""
    counts = {"direct": 500, "tree": 20_000, "large": 110_000}
    return {name: polyglow.load("plummer", count=count) for name, count in counts.items()}
