"""Compiles modules into the one file that `bytecode_importer` reads."""

import marshal
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import MAGIC_NUMBER, source_hash

_UNCHECKED = (1).to_bytes(4, "little")  # PEP 552: keyed by a hash, which an import does not check


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def pack_bytecode(sources: Iterable[tuple[str, str, bytes]]) -> bytes:
    """Each is a module's name, its path from the file's folder, and its source."""
    modules = {}
    for name, path, source in sources:
        with suppress(SyntaxError):  # importing it from its source will say so
            code = marshal.dumps(compile(source, path, "exec", dont_inherit=True, optimize=0))
            modules[name] = path, MAGIC_NUMBER + _UNCHECKED + source_hash(source) + code
    return marshal.dumps(modules)
