"""The window: all drawing, input and sound. The only place for pyglet."""

import locale
import sys
from contextlib import suppress

import pyglet

pyglet.options.debug_gl = False  # it checks for an error after every call
pyglet.options.shadow_window = False  # or importing would need a display
# On macOS the window is asked for in points, as the screen is measured. All else is in pixels.
pyglet.options["dpi_scaling"] = "platform"

if sys.platform == "linux" and locale.nl_langinfo(locale.CODESET) != "UTF-8":
    with suppress(locale.Error):  # in any other locale, pyglet takes only ASCII from the keyboard
        locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
