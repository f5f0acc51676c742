"""Threads, signals, forks and missing drivers."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polyglow
import pytest
from polyglow import Simulation


def test_simulations_and_forces_in_threads_have_their_own_bits(sphere):
    def work(seed):
        run = Simulation("plummer", count=600, seed=seed)
        run.step(20)
        return polyglow.accelerations(run.positions, run.masses, softening=0.01 * seed)

    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(work, (1, 2, 3))), [work(seed) for seed in (1, 2, 3)])


def send_soon(number):
    """The timer can fire only if the call that follows has released the GIL."""
    threading.Timer(0.3, os.kill, (os.getpid(), number)).start()


def press_ctrl_c_soon():
    # A process that a shell starts in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    send_soon(signal.SIGINT)


def test_ctrl_c_stops_a_run_at_a_whole_step():
    run, unbroken = (Simulation("plummer", count=3000, dt=0.001) for _ in range(2))
    run.step()
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        run.run_until(100)
    assert run.time < 100
    run.step(2)
    unbroken.step(run.steps)
    assert run.time == unbroken.time
    assert np.array_equal(run.positions, unbroken.positions)


def test_ctrl_c_abandons_a_sum_that_would_take_hours(sphere):
    positions = np.random.default_rng(0).normal(size=(4_000_000, 3))
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        polyglow.accelerations(positions, 1, solver="direct")
    assert polyglow.potentials(np.eye(3), 2**0.5) == pytest.approx([-2] * 3)
    polyglow.release()


def test_a_signal_handler_may_write_a_checkpoint():
    run = Simulation("plummer", count=30_000, solver="direct", dt=0.001)

    def save_and_leave(*_):
        run.checkpoint("last.hdf5")
        raise SystemExit

    old = signal.signal(signal.SIGUSR1, save_and_leave)
    send_soon(signal.SIGUSR1)
    with pytest.raises(SystemExit):
        run.run_until(1e6)
    signal.signal(signal.SIGUSR1, old)
    assert polyglow.load("last.hdf5").time == run.time


def test_with_no_driver_it_imports_loads_and_says_what_to_install(python):
    Path("none").mkdir()
    script = """
import polyglow
own = polyglow.load("plummer", count=10)
print(polyglow.devices())
for call in (polyglow.accelerations, polyglow.Simulation):
    try:
        call(positions=own.positions, masses=own.masses)
    except polyglow.DeviceError as error:
        print(error)
"""
    lines = python("-c", script, OCL_ICD_VENDORS=str(Path("none").resolve())).splitlines()
    assert lines[0] == "[]"
    assert len(lines) == 3
    assert all("pocl-opencl-icd" in line for line in lines[1:])


def test_a_forked_process_gets_an_error_and_a_live_simulation_lets_python_exit(python):
    script = """
import multiprocessing, polyglow
run = polyglow.Simulation("figure-eight")
run.render(size=(32, 32))
polyglow.potentials(run.positions, 1)
try:
    multiprocessing.get_context("fork").Pool(1).apply(polyglow.potentials, (run.positions, 1))
except polyglow.DeviceError as error:
    print(error)
"""
    assert "spawn" in python("-W", "ignore", "-c", script)
