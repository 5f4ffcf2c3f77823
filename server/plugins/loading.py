"""Finds a plugin by its file or its entry point, and runs its source afresh."""

import difflib
import inspect
import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import closing, redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from jetfall.server.plugins.plugin import HOOKS, Plugin
from jetfall.server.plugins.watchdog import PluginTimeout, Watchdog
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.modes.definitions import MODES, mode_named
from jetfall.shared.util.text import clean_text

ENTRY_POINT_GROUP = "jetfall.plugins"
MAX_PLUGINS = 32
MAX_LOAD_S = 60.0
_SHIPPED = EntryPoint("agones", "jetfall.server.plugins.built_in.agones:Agones", ENTRY_POINT_GROUP)
_MAX_PROBLEM_CHARS = 300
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


def describe_error(error: BaseException, file: str) -> str:
    """With the last line of the plugin's own file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == file]
    where = f"line {lines[-1]}: " if lines else ""
    what = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SyntaxError) and error.filename == file:
        where = f"line {error.lineno}: "
    what = what.removeprefix(f"{type(error).__module__}.")
    return clean_text(where + what, _MAX_PROBLEM_CHARS)


def _load(spec: str) -> NamedPlugin:
    is_file = spec.lower().endswith(".py") or Path(spec).name != spec
    name, file = clean_text(Path(spec).stem if is_file else spec, 40), ""
    try:
        module_spec, attribute = (_file_spec(Path(spec)), None) if is_file else _entry_point(spec)
        file = module_spec.origin or ""
        # Standard output is for results and invites.
        with redirect_stdout(sys.stderr), closing(Watchdog(MAX_LOAD_S)) as watchdog:
            watchdog.arm()
            return NamedPlugin(name, _plugin_class(_run(module_spec), attribute)(), file)
    except BadInputError as error:
        problem = str(error)
    except (Exception, SystemExit, PluginTimeout) as error:
        problem = describe_error(error, file)
    raise BadInputError(f"cannot load the plugin {clean_text(spec, 200)}: {problem}")


def _file_spec(path: Path) -> ModuleSpec:
    if not path.is_file():
        raise BadInputError("there is no such file")
    name = f"jetfall_plugin_{path.stem.replace('.', '_')}"
    spec = spec_from_loader(name, SourceFileLoader(name, str(path.resolve())))
    assert spec
    return spec


def _entry_point(name: str) -> tuple[ModuleSpec, str | None]:
    installed = EntryPoints([*entry_points(group=ENTRY_POINT_GROUP), _SHIPPED])
    if name not in installed.names:
        known = ", ".join(sorted(installed.names))
        raise BadInputError(f"name a .py file, or an installed plugin (installed: {known})")
    if (spec := find_spec(installed[name].module)) is None:
        raise BadInputError(f"its module, {installed[name].module}, is missing")
    return spec, installed[name].attr


def _run(spec: ModuleSpec) -> ModuleType:
    """From the source: cached bytecode misses an edit of the same size in the same second."""
    file = Path(spec.origin or "")
    source = file.read_bytes()
    # Windows PowerShell saves UTF-16, which Python does not read by itself.
    is_utf16 = source[:2] in (b"\xff\xfe", b"\xfe\xff")
    code = compile(source.decode("utf-16") if is_utf16 else source, file, "exec")
    sys.modules[spec.name] = module = module_from_spec(spec)
    exec(code, vars(module))
    return module


def _plugin_class(module: ModuleType, attribute: str | None) -> type[Plugin]:
    if attribute:
        candidates = [getattr(module, attribute)]
    else:
        members = vars(module).values()
        candidates = [
            each for each in members if getattr(each, "__module__", "") == module.__name__
        ]
    classes = {each for each in candidates if isinstance(each, type) and issubclass(each, Plugin)}
    leaves = classes - {base for each in classes for base in each.__mro__[1:]}
    if len(leaves) != 1:
        raise BadInputError(f"it must define one subclass of Plugin, and has {len(leaves)}")
    return _checked(leaves.pop())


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
