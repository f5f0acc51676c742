"""Reports how far a long call has got."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# True shows a line on standard error. A function is called with the fraction that is done.
Progress = bool | Callable[[float], object]


@contextmanager
def reporting(progress: Progress) -> Iterator[Callable[[float], object]]:
    """Gives the function to call with the fraction that is done."""
    if progress is not True:
        yield progress or (lambda done: None)
        return
    start = time.monotonic()
    shown = 0.0

    def show(done: float) -> None:
        nonlocal shown
        elapsed = time.monotonic() - start
        if done < 1 and (done <= 0 or elapsed < shown + 0.2):
            return
        shown = elapsed
        bar = "#" * int(30 * done)
        sys.stderr.write(f"\r[{bar:<30}] {done:4.0%}, {elapsed:.0f} s so far, {elapsed * (1 / done - 1):.0f} s left  ")
        sys.stderr.flush()

    try:
        yield show
    finally:
        if shown:
            sys.stderr.write("\n")
