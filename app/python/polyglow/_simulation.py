"""The part of a simulation that moves and changes it, and writes its results."""

import html
import operator
import tempfile
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _engine
from ._devices import claim_drivers
from ._errors import AccuracyWarning, DeviceError, InputError
from ._progress import Progress, reporting
from ._sampling import SampledField
from ._settings import InputSettings, Path, Settings, Time, View, given, plain_fields, plain_keywords, plain_view
from ._snapshot import Snapshot
from ._state import State
from ._units import TIME, VELOCITY, Units, as_quantity, is_quantity, plain_time, with_unit

if TYPE_CHECKING:
    from ._viewer import Viewer

_ARRAYS = ("positions", "velocities", "masses", "ids", "types", "groups")
_FIXED_KEYWORDS = {*InputSettings.__annotations__, "devices", "shares", "trust"}


def _plain_time(time: Any, units: Units | None, name: str) -> float:
    value = _arrays.reals(time, units, TIME, name)
    if value.ndim > 0 or not np.isfinite(value):
        raise InputError(f"{name} is {time}; it must be one finite number")
    return float(value)


def _arrays_of(snapshot: Snapshot, keywords: dict[str, Any]) -> dict[str, Any]:
    if snapshot.redshift is not None:
        raise InputError(
            "the snapshot is cosmological; give Simulation its file or, for physical values, load it with isolated=True"
        )
    arrays = {name: getattr(snapshot, name) for name in (*_ARRAYS, "softenings", "G")}
    if snapshot.softenings is not None and "softening" not in keywords:
        keywords.setdefault("softening_kernel", snapshot.softening_kernel)
        if not snapshot.softenings.any():
            keywords["softening"] = 0
    return arrays


def _open_arrays(
    arrays: dict[str, Any], time: Any, units: Units | None, keywords: dict[str, Any]
) -> tuple[_engine.Input, Units | None]:
    """Takes any list of softenings out of the keywords."""
    if arrays["positions"] is None or arrays["masses"] is None:
        raise InputError("a simulation needs a file or a scene, or else positions and masses; give one of them")
    box: dict[str, Any] = {key: keywords.pop(key) for key in ("box", "cosmology") if key in keywords}
    if unsuited := sorted(keywords.keys() & InputSettings.__annotations__.keys()):
        raise InputError(f"{unsuited[0]} is for a file or a scene; leave it out with arrays")
    arrays = {name: as_quantity(array) for name, array in arrays.items()}
    units = units or Units.of_quantities(arrays["positions"], arrays["masses"], arrays["velocities"])
    if np.ndim(as_quantity(keywords.get("softening", 0))) > 0:
        arrays["softenings"] = as_quantity(keywords.pop("softening"))
        # Without this, a particle whose softening is 0 would get one chosen for it.
        keywords |= {"own_softenings": True} | ({} if np.all(arrays["softenings"] != 0) else {"softening": 0})
    particles = _arrays.particles(arrays, units) | {"time": _plain_time(0 if time is None else time, units, "time")}
    return _engine.Input.of_arrays(particles, box), units


class Simulation(State):
    """A system that moves under gravity. Whatever is not given is chosen as the command line chooses it.

    It starts from a snapshot, a checkpoint, a scene or the result of load(), or else from arrays. Any thread may call
    it, and calls take turns. Ctrl-C stops a call at a whole step, and the simulation can go on from there.
    """

    def __init__(
        self,
        source: Path | Snapshot | None = None,
        *,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        types: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
        units: Units | Sequence[Any] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        keywords = given(settings, Settings.__annotations__)
        arrays = dict(zip(_ARRAYS, (positions, velocities, masses, ids, types, groups), strict=True))
        own_units = None if units is None else Units.of(units)
        if isinstance(source, Snapshot):
            arrays = _arrays_of(source, keywords) | given(arrays, _ARRAYS)
            if own_units or any(is_quantity(as_quantity(array)) for array in arrays.values()):
                del arrays["G"]  # New units bring their own.
                own_units = own_units or Units.of_quantities(
                    *(as_quantity(arrays[name]) for name in ("positions", "masses", "velocities"))
                )
            opened, own_units = _open_arrays(
                arrays, source.time if time is None else time, own_units or source.units, keywords
            )
        elif source is None:
            opened, own_units = _open_arrays(arrays, time, own_units, keywords)
        elif isinstance(source, np.ndarray | list) or any(
            value is not None for value in (*arrays.values(), time, units)
        ):
            raise InputError(
                "a simulation takes a file or a scene first, or else arrays by keyword, such as positions=x"
            )
        else:
            reading = {key: value for key, value in keywords.items() if key in InputSettings.__annotations__}
            opened = _engine.Input.open(source, plain_keywords(reading, None))
            own_units = None if opened.units is None else Units(*opened.units)

        plain = plain_keywords(keywords, own_units)
        self.sampled_fields: list[SampledField] = []
        """The fields that were sampled for it, each with its error."""
        if "field" in keywords:
            plain["field"], self.sampled_fields = plain_fields(keywords["field"], own_units, opened.sample_positions)
        claim_drivers()
        super().__init__(_engine.Run(opened, plain), own_units)
        self._warned: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def notes(self) -> list[str]:
        """What was assumed about the input, the error of each sampled field, and the warnings so far."""
        errors = [f"a sampled field has a force error of {own.error:.2g}" for own in self.sampled_fields]
        return self._run.input_notes() + errors + self._run.warnings()

    @contextmanager
    def _changing(self) -> Iterator[_engine.Run]:
        try:
            yield self._run
        finally:
            self._fetched = {}
        for words in self._run.warnings():
            if words not in self._warned:
                self._warned.add(words)
                warnings.warn(words, AccuracyWarning, stacklevel=4)

    def _time_of(self, time: Any, name: str) -> float:
        return self._run.time_of(plain_time(time, name), name)

    def _end_of(self, time: Time | None) -> float:
        end = self._run.schedule()[0] if time is None else self._time_of(time, "the time")
        if end is None:
            raise InputError("the run needs an end; give a time")
        return end

    def step(self, count: int = 1, *, progress: Progress = False) -> None:
        """Takes that many steps. A negative count goes backwards in time."""
        left = total = abs(operator.index(count))
        with self._changing() as run, reporting(progress) as report:
            while left > 0:
                left -= run.advance(left, count < 0)
                self._fetched = {}
                report(1 - left / total)

    def _advance(self, end: float, report: Callable[[float], object]) -> None:
        with self._changing() as run:
            while (state := run.advance_towards(end))[0]:
                self._fetched = {}
                report(state[1])
        for own in self.sampled_fields:
            if own.cut_off and np.linalg.norm(self._column("positions") - own.centre, axis=1).max() > own.extent:
                words = f"particles are beyond a sampled field's extent of {own.extent:.3g}; give sample_field() a larger one"
                warnings.warn(words, AccuracyWarning, stacklevel=3)

    def run_until(self, time: Time | None = None, *, progress: Progress = False) -> None:
        """Runs to exactly that time, or to the end that its scene gives. An earlier time runs backwards."""
        start, end = self._run.clock()[0], self._end_of(time)
        with reporting(progress) as report:
            self._advance(end, lambda now: report((now - start) / ((end - start) or 1)))

    def series(
        self,
        until: Time | None = None,
        *,
        every: Time | None = None,
        at: Iterable[Time] | None = None,
        progress: Progress = False,
    ) -> Iterator[float]:
        """Runs to the end, and yields the time at each multiple of `every` and at each of `at`.

        With `every`, it yields the start and the end too. What is left out comes from the scene, and the end is
        otherwise the farthest of `at`.
        """
        scenes_end, interval, times = self._run.schedule()
        if every is not None or at is not None:
            interval = 0 if every is None else self._time_of(every, "every")
            times = [] if at is None else [self._time_of(time, "at") for time in at]
        if not (interval > 0 or (times and every is None)):
            raise InputError("a series needs its times; give `every`, above 0, or `at`")
        now = start = self._run.clock()[0]
        if until is None and scenes_end is None and times:
            end = max(times) if max(times) > start else min(times)
        else:
            end = self._end_of(until)
        for time in times:
            if not min(start, end) <= time <= max(start, end):
                warnings.warn(f"the run does not pass time {time:g}, so the series leaves it out", stacklevel=2)
        with reporting(progress) as report:
            while True:
                if (interval > 0 and now in (start, end)) or _engine.Run.series_includes(interval, times, now):
                    yield with_unit(now, self.units, TIME)
                if now == end:
                    return
                now = _engine.Run.next_stop(interval, times, now, end)
                self._advance(now, lambda time: report((time - start) / (end - start)))

    def kick(self, change: ArrayLike) -> None:
        """Adds to the velocities, and goes on. The energy that this gives does not count as an error."""
        changes = _arrays.finite(_arrays.vectors(change, self.units, VELOCITY, "change", len(self)), "change")
        with self._changing() as run:
            run.kick(changes)

    def set_particles(
        self,
        *,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        types: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        softening: ArrayLike | None = None,
        time: Time | None = None,
    ) -> None:
        """Starts anew at step 0, on the same devices. What is left out stays, if the number of particles does."""
        arrays = dict(zip(_ARRAYS, (positions, velocities, masses, ids, types, groups), strict=True))
        as_many = positions is None or np.shape(positions)[:1] == (len(self),)
        if as_many:
            arrays = {name: self._column(name) if array is None else array for name, array in arrays.items()}
        elif masses is None:
            raise InputError("another number of particles needs their masses too; give them")
        if softening is not None and not self.settings["own_softenings"]:
            raise InputError("this simulation was given one softening for all; change that with set(softening=...)")
        particles = _arrays.particles(arrays | {"softenings": softening}, self.units)
        particles["time"] = self._run.clock()[0] if time is None else self._time_of(time, "time")
        with self._changing() as run:
            run.replace(particles, as_many and softening is None)

    def set(self, **settings: Unpack[Settings]) -> None:
        """Goes on with other settings. New fields replace all of the old ones, and so do new obstacles."""
        keywords = given(settings, Settings.__annotations__.keys() - _FIXED_KEYWORDS)
        plain = plain_keywords(keywords, self.units)
        sampled = self.sampled_fields
        if "field" in keywords:
            plain["field"], sampled = plain_fields(keywords["field"], self.units, lambda: self._column("positions"))
        if plain.get("field") == [] or plain.get("obstacle") == []:
            raise InputError("an empty list changes nothing; call clear_external_forces() to remove them")
        with self._changing() as run:
            if plain.keys() == {"set"}:  # This compiles nothing.
                for name, value in plain["set"].items():
                    run.set_parameter(name, value)
            else:
                run.retune(plain)
        self.sampled_fields = sampled

    def clear_external_forces(self) -> None:
        """Goes on with no fields, obstacles, nozzle or force."""
        with self._changing() as run:
            run.clear_external_forces()
        self.sampled_fields = []

    def save(self, path: Path, *, format: str = "", potentials: bool = False, accelerations: bool = False) -> None:
        """Writes a snapshot in the format of the name's extension. It warns of what that format cannot hold."""
        for words in self._run.save(path, format, potentials, accelerations):
            warnings.warn(words, stacklevel=2)

    def checkpoint(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes a file from which a Simulation, or the command line, goes on bit for bit."""
        self._run.checkpoint(path, overwrite)

    def render(self, path: Path | None = None, **view: Unpack[View]) -> NDArray[np.uint8]:
        """Returns a picture as sRGB bytes, height by width by 3. Given a path, it also writes a PNG."""
        if path is not None and FilePath(path).suffix.lower() != ".png":
            raise InputError(f"a picture is a PNG; end the name '{path}' in .png")
        plain = plain_view(view, self.units)
        return self._run.render(plain, path).reshape(plain["size"][1], plain["size"][0], 3)

    def record(
        self,
        path: Path,
        until: Time | None = None,
        *,
        frames: int | None = None,
        fps: float = 30,
        overwrite: bool = False,
        progress: Progress = False,
        **view: Unpack[View],
    ) -> None:
        """Runs on, and writes an MP4 through ffmpeg, or numbered PNGs. With no end, each frame is one step."""
        end = self._run.schedule()[0] if until is None else self._time_of(until, "until")
        frames = None if frames is None else max(operator.index(frames), 0)
        video = {"path": path, "until": end, "frames": frames, "fps": fps, "overwrite": overwrite}
        with self._changing() as run, reporting(progress) as report:
            run.record(video, plain_view(view, self.units), report)
            report(1)

    def view(self, *, playing: bool = False, **view: Unpack[View]) -> "Viewer":
        """Returns a Jupyter widget, in which a drag orbits the system while it runs."""
        try:
            from ._viewer import Viewer
        except ImportError as error:
            raise ImportError("the interactive view needs two more packages: pip install anywidget pillow") from error
        return Viewer(self, playing, plain_view({"size": (720, 450), **view}, self.units))

    def __repr__(self) -> str:
        if self._open_run is None:
            return "<closed Simulation>"
        return f"<Simulation of {len(self):,} particles at time {self.time:.6g}, step {self.steps}>"

    def _repr_html_(self) -> str:
        lines = [repr(self)[1:-1], *self.choices, *self.notes]
        try:
            with tempfile.TemporaryDirectory() as folder:
                self.render(path := FilePath(folder, "picture.png"), size=(720, 450), legend=True)
                picture = (
                    f'<img alt="The particles" src="data:image/png;base64,{b64encode(path.read_bytes()).decode()}">'
                )
        except DeviceError as error:
            picture = ""
            lines.append(f"There is no picture: {error}")
        return picture + "<div>" + "<br>".join(map(html.escape, lines)) + "</div>"
