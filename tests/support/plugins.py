"""Servers with plugins, on the virtual network."""

from pathlib import Path
from textwrap import dedent

from jetfall.netbench.plugin_testing import PluginNetwork
from jetfall.server.plugins import Plugin
from jetfall.server.plugins.built_in import built_in_plugins
from jetfall.server.plugins.plugin import HOOKS
from jetfall.shared.config import ServerSettings
from tests.support.scenarios import stage

EXAMPLES = Path(__file__).parents[2] / "examples"
MID_AIR, KING_OF_THE_HILL = EXAMPLES / "midair_bonus.py", EXAMPLES / "king_of_the_hill.py"


def with_plugins(*plugins, map="flat", **options):
    return PluginNetwork(*plugins, map=stage(map), **options)


def with_built_in(rules=None, **options):
    plugins = built_in_plugins(ServerSettings(**rules or {}))
    return with_plugins(*(each.plugin for each in plugins), **options)


def plugin_file(path, body):
    """`body` is that of its class."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    path.write_text(f"from jetfall.server.plugins import Plugin\nclass Mine(Plugin):\n{lines}")
    return path


class Listener(Plugin):
    """Keeps the arguments of every hook."""

    def __init__(self):
        self.calls = []

    def of(self, hook):
        return [each[1] if len(each) == 2 else each[1:] for each in self.calls if each[0] == hook]


for _hook in HOOKS:
    setattr(Listener, _hook, lambda self, *given, hook=_hook: self.calls.append((hook, *given)))
