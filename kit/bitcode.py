"""Saves a kit's first start most of its compile.

Most of that is Numba turning Python into LLVM bitcode, which is the same for every x86-64 system.
So a kit carries the bitcode of the client core's kernels, and its first start puts that in the
player's cache. Machine code is still made for the player's own processor.
"""

import pickle
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from llvmlite import binding as llvm
from numba.core import serialize
from numba.core.registry import cpu_target

from jetfall.shared.compiled import cache
from jetfall.shared.compiled.kernel import Kernel, prepare_entries

_MADE_ON = "x86_64-unknown-linux-gnu"  # the one source that is tested, for Linux and Windows
_PORTABLE_SYMBOLS = ("llvm.", "sqrt")  # some functions of the C library have other names on Windows


def export_bitcode() -> bytes:
    """Compiles the client core here, if that has not been done."""
    import_module("jetfall.client.core.core")
    prepare_entries()
    found = []
    for kernel in _kernels() if llvm.get_process_triple() == _MADE_ON else ():
        function = kernel.py_func
        if (saved := cache.load(function, "link")) and _is_portable(saved[1]):
            found.append(
                (function.__module__, function.__name__, cache.sources_of(function), saved)
            )
    return bytes(serialize.dumps(found))


def import_bitcode(exported: bytes) -> None:
    codegen = cpu_target.target_context.codegen()
    for module, name, sources, (descriptor, bitcode) in pickle.loads(exported):
        function = getattr(import_module(module), name).py_func
        if cache.sources_of(function) == sources and not cache.has(function, "link"):
            code = llvm.parse_bitcode(bitcode)
            code.triple, code.data_layout = llvm.get_process_triple(), str(codegen.target_data)
            cache.save(function, "link", (descriptor, code.as_bitcode()))


def _kernels() -> Iterator[Kernel]:
    for name, module in list(sys.modules.items()):
        for key, value in vars(module).items() if name.startswith("jetfall.") else ():
            function = value.py_func if isinstance(value, Kernel) else None
            if function and (function.__module__, function.__name__) == (name, key):
                yield value


def _is_portable(bitcode: bytes) -> bool:
    code = llvm.parse_bitcode(bitcode)
    symbols = (*code.functions, *code.global_variables)
    return all(each.name.startswith(_PORTABLE_SYMBOLS) for each in symbols if each.is_declaration)


if __name__ == "__main__":
    import_bitcode(Path(sys.argv[1]).read_bytes())
