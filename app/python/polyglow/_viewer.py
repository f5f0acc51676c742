"""The interactive view in Jupyter. The devices draw each picture, and the browser only shows it and sends gestures."""

import atexit
import io
import math
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import numpy as np
import traitlets
from PIL import Image

from ._arrays import Reals
from ._errors import Error

if TYPE_CHECKING:
    from ._simulation import Simulation

_FRAME_SECONDS = 0.05


def _turned(vector: Reals, axis: Reals, angle: float) -> Reals:
    along = axis * (axis @ vector)
    turned: Reals = along + (vector - along) * math.cos(angle) + np.cross(axis, vector) * math.sin(angle)
    return turned


class Viewer(anywidget.AnyWidget):
    """Shows a simulation, and follows it whoever moves it. Set `playing` to run it, and call close() to end it."""

    _esm = Path(__file__).with_name("viewer.js")
    playing = traitlets.Bool(False).tag(sync=True)
    frame = traitlets.Bytes().tag(sync=True)
    caption = traitlets.Unicode().tag(sync=True)
    size = traitlets.List(traitlets.Int()).tag(sync=True)

    def __init__(self, simulation: "Simulation", playing: bool, view: dict[str, Any]) -> None:
        self._closing = threading.Event()
        self._simulation = simulation
        self._first_view = view
        # Gestures replace this dict, and the thread draws whichever it finds.
        self._view = self._fitted()
        self._steps = 1
        super().__init__(playing=playing, size=view["size"])
        self.on_msg(self._take_gesture)
        self._draw(self._view)
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()
        atexit.register(self.close)

    @property
    def camera(self) -> dict[str, Any]:
        """The keywords with which render() and record() show the same view."""
        return {key: self._view[key] for key in ("target", "direction", "up", "distance")}

    def close(self) -> None:
        self._closing.set()
        if hasattr(self, "_thread") and self._thread is not threading.current_thread():
            self._thread.join()
        atexit.unregister(self.close)
        super().close()

    def _fitted(self) -> dict[str, Any]:
        camera = self._simulation._run.camera(self._first_view)
        return self._first_view | dict(zip(("target", "direction", "up", "distance"), camera, strict=True))

    def _take_gesture(self, widget: object, gesture: dict[str, Any], buffers: object) -> None:
        """Drags are in picture heights, rightwards and downwards."""
        view = self._view
        if gesture["kind"] == "fit":
            self._view = self._fitted()
        elif gesture["kind"] == "zoom":
            self._view = view | {"distance": view["distance"] * math.exp(max(-1, min(gesture["y"], 1)))}
        else:
            direction, up = np.array(view["direction"]), np.array(view["up"])
            direction = _turned(direction, up, -math.pi * gesture["x"])
            right = np.cross(up, direction)
            direction, up = (_turned(own, right, -math.pi * gesture["y"]) for own in (direction, up))
            self._view = view | {"direction": direction.tolist(), "up": up.tolist()}

    def _draw(self, view: dict[str, Any]) -> None:
        caption = repr(self._simulation)[1:-1]
        encoded = io.BytesIO()
        Image.fromarray(self._simulation.render(**view)).save(encoded, "JPEG", quality=90)
        with self.hold_sync():
            self.frame = encoded.getvalue()
            self.caption = caption

    def _play(self) -> None:
        """Takes the steps that fit in a frame. A small system gets only a few, or it would be too fast to watch."""
        start = time.monotonic()
        self._simulation.step(self._steps)
        self._steps = min(self._steps + 1, 8) if time.monotonic() - start < _FRAME_SECONDS else max(self._steps // 2, 1)

    def _follow(self) -> None:
        shown = None
        pause = _FRAME_SECONDS
        while not self._closing.wait(pause):
            start = time.monotonic()
            try:
                if self.playing:
                    self._play()
                # Every change of the simulation replaces its fetched arrays.
                view, arrays = self._view, self._simulation._fetched
                if shown is None or view is not shown[0] or arrays is not shown[1]:
                    shown = view, arrays
                    self._draw(view)
            except Error as error:
                self.playing = False
                self.caption = str(error)
            # Drawing leaves at least half of the time to a cell that is running the simulation.
            spent = time.monotonic() - start
            pause = max(_FRAME_SECONDS - spent, 0.001) if self.playing else max(_FRAME_SECONDS, min(spent, 1))
