"""Finds a plugin by its file or its entry point, and runs its source afresh."""

import difflib
import inspect
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from jetfall.server.plugins.plugin import HOOKS, Plugin
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.modes.definitions import MODES, mode_named
from jetfall.shared.user_code.loading import (
    defined_in,
    describe_error,
    file_spec,
    is_python_file,
    only_subclass,
    running_module,
)
from jetfall.shared.util.text import clean_text

ENTRY_POINT_GROUP = "jetfall.plugins"
MAX_PLUGINS = 32
_PREFIX = "jetfall_plugin"  # of the name of a file's module
_SHIPPED = EntryPoint("agones", "jetfall.server.plugins.built_in.agones:Agones", ENTRY_POINT_GROUP)
_MISSPELLING_LIKENESS = 0.88


class NamedPlugin(NamedTuple):
    name: str
    plugin: Plugin
    file: str = ""  # to name a line in; empty for a built-in plugin


def load_plugins(specs: Sequence[str]) -> list[NamedPlugin]:
    """Each is a file, or an entry point's name. Raises `BadInputError`."""
    if len(specs) > MAX_PLUGINS:
        raise BadInputError(f"there are {len(specs)} plugins; the limit is {MAX_PLUGINS}")
    loaded = [_load(spec) for spec in dict.fromkeys(specs)]
    names = [each.name for each in loaded]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BadInputError(f"two plugins are called {twice}; rename one of the files")
    modes = {each.plugin.mode: each.name for each in loaded if each.plugin.mode}
    if len(modes) > 1:
        raise BadInputError(f"the plugins {' and '.join(modes.values())} need different modes")
    return loaded


def required_mode(plugins: Iterable[Plugin]) -> Mode | None:
    return next((mode_named(plugin.mode) for plugin in plugins if plugin.mode), None)


def _load(spec: str) -> NamedPlugin:
    is_file = is_python_file(spec) or Path(spec).name != spec
    name = clean_text(Path(spec).stem if is_file else spec, 40)
    try:
        found, attribute = (file_spec(Path(spec), _PREFIX), None) if is_file else _entry_point(spec)
        with running_module(found) as module:
            candidates = [getattr(module, attribute)] if attribute else defined_in(module)
            plugin = _checked(only_subclass(candidates, Plugin))()
    except BadInputError as error:
        raise BadInputError(f"cannot load the plugin {clean_text(spec, 200)}: {error}") from None
    return NamedPlugin(name, plugin, found.origin or "")


def _entry_point(name: str) -> tuple[ModuleSpec, str | None]:
    installed = EntryPoints([*entry_points(group=ENTRY_POINT_GROUP), _SHIPPED])
    if name not in installed.names:
        known = ", ".join(sorted(installed.names))
        raise BadInputError(f"name a .py file, or an installed plugin (installed: {known})")
    try:
        spec = find_spec(installed[name].module)
    except Exception as error:  # which imports the packages above it
        raise BadInputError(describe_error(error, "")) from None
    if spec is None:
        raise BadInputError(f"its module, {installed[name].module}, is missing")
    return spec, installed[name].attr


def _checked(kind: type[Plugin]) -> type[Plugin]:
    modes = [each.name for each in MODES.values()]
    if kind.mode is not None and kind.mode not in modes:
        raise BadInputError(f"its mode must be one of {', '.join(modes)}, not {kind.mode!r:.40}")
    for name in HOOKS:
        if inspect.iscoroutinefunction(getattr(kind, name)):
            raise BadInputError(f"{name} must be a plain method, not async")
    missing = set(HOOKS) - vars(kind).keys()
    for name in vars(kind).keys() - set(HOOKS):
        meant = difflib.get_close_matches(name, missing, 1, _MISSPELLING_LIKENESS)
        if meant and name.startswith(("on_", "check_")):
            raise BadInputError(f"there is no hook {name}; did you mean {meant[0]}?")
    return kind
