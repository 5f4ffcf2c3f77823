"""The window: all drawing, input and sound. The only place for pyglet."""

import pyglet

pyglet.options.debug_gl = False  # it checks for an error after every call
pyglet.options.shadow_window = False  # or importing would need a display
pyglet.options.dpi_scaling = "real"  # sizes and mouse positions are in pixels
