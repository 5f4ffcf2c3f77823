"""Loads a user's Python file, and words what goes wrong in it."""

import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from jetfall.shared.errors import BadInputError
from jetfall.shared.user_code.watchdog import CallTimeout, Watchdog
from jetfall.shared.util.text import clean_text

Base = TypeVar("Base")
MAX_LOAD_S = 60.0
_MAX_PROBLEM_CHARS = 300


def is_python_file(name: str) -> bool:
    return name.lower().endswith(".py")


def file_spec(path: Path, prefix: str) -> ModuleSpec:
    if not path.is_file():
        raise BadInputError("there is no such file")
    name = f"{prefix}_{path.stem.replace('.', '_')}"
    spec = spec_from_loader(name, SourceFileLoader(name, str(path.resolve())))
    assert spec
    return spec


@contextmanager
def running_module(spec: ModuleSpec) -> Iterator[ModuleType]:
    """An error in the module or in the block becomes a `BadInputError` that names its line."""
    try:
        # Standard output is for results and invites.
        with redirect_stdout(sys.stderr), closing(Watchdog(MAX_LOAD_S)) as watchdog:
            watchdog.watch_until_closed()
            yield _run(spec)
    except BadInputError:
        raise
    except (Exception, SystemExit, CallTimeout) as error:
        raise BadInputError(describe_error(error, spec.origin or "")) from None


def defined_in(module: ModuleType) -> list[object]:
    members = vars(module).values()
    return [each for each in members if getattr(each, "__module__", "") == module.__name__]


def only_subclass(candidates: Iterable[object], base: type[Base]) -> type[Base]:
    """Those that another extends do not count."""
    classes = {each for each in candidates if isinstance(each, type) and issubclass(each, base)}
    leaves = classes - {parent for each in classes for parent in each.__mro__[1:]}
    if len(leaves) != 1:
        wanted = f"one subclass of {base.__name__}"
        raise BadInputError(f"it must define {wanted}, and has {len(leaves)}")
    return leaves.pop()


def describe_error(error: BaseException, file: str) -> str:
    """With the last line of the user's own file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == file]
    where = f"line {lines[-1]}: " if lines else ""
    what = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SyntaxError) and error.filename == file:
        where = f"line {error.lineno}: "
    what = what.removeprefix(f"{type(error).__module__}.")
    return clean_text(where + what, _MAX_PROBLEM_CHARS)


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
