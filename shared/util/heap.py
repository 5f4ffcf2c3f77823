"""Returns freed memory to the system."""

import ctypes
import sys


def trim_heap() -> None:
    """glibc would keep, for good, what a burst of large temporary arrays has used."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
