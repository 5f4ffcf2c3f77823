"""A stand-in gamepad: pyglet's own `Controller`, on a made-up device with raw controls."""

import jetfall.client.view  # noqa: F401 (it sets pyglet's options, or this would need a display)

# isort: split
from pyglet.input import base
from pyglet.input.controller import Relation

_BUTTONS = "a b x y back start leftshoulder rightshoulder leftstick rightstick".split()  # noqa: SIM905
_BUTTONS += ["dpup", "dpdown", "dpleft", "dpright"]
_STICKS, _TRIGGERS = ("leftx", "lefty", "rightx", "righty"), ("lefttrigger", "righttrigger")
_FULL = 32767


class _Device(base.Device):
    def __init__(self):
        super().__init__(None, "Stand-in")
        self.controls = {name: base.Button(name) for name in _BUTTONS}
        self.controls |= {name: base.AbsoluteAxis(name, -_FULL, _FULL) for name in _STICKS}
        self.controls |= {name: base.AbsoluteAxis(name, 0, _FULL) for name in _TRIGGERS}

    def get_controls(self):
        return list(self.controls.values())


class Pad(base.Controller):
    def __init__(self):
        kinds = {"button": _BUTTONS, "axis": (*_STICKS, *_TRIGGERS)}
        mapping = {
            name: Relation(kind, index)
            for kind, names in kinds.items()
            for index, name in enumerate(names)
        }
        super().__init__(_Device(), mapping | {"name": "Stand-in", "guid": "0"})

    def set(self, **values):
        """From 0 to 1, or for a stick from -1. As on real devices, a stick's y runs downward."""
        for name, value in values.items():
            self.device.controls[name].value = value if name in _BUTTONS else round(value * _FULL)

    def tap(self, *buttons):
        for button in buttons:
            self.set(**{button: True})
            self.set(**{button: False})


class Ports(base.ControllerManager):
    def __init__(self, *pads):
        self.pads = list(pads)

    def get_controllers(self):
        return self.pads

    def plug_in(self, pad):
        self.dispatch_event("on_connect", pad)
        return pad

    def unplug(self, pad):
        self.dispatch_event("on_disconnect", pad)
