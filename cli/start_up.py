"""Keeps the garbage collector out of a command's start, of which it would take a fifth."""

import gc

_USUAL_THRESHOLDS = gc.get_threshold()
_OBJECTS_IN_A_START = 500_000


def begin_start_up() -> None:
    """Imports make many objects and no garbage. A command that never ends this still collects."""
    gc.set_threshold(_OBJECTS_IN_A_START)


def end_start_up() -> None:
    gc.freeze()  # what exists by now lives for good
    gc.set_threshold(*_USUAL_THRESHOLDS)
