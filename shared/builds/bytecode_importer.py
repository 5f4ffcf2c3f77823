"""Imports modules from one file of bytecode. Each process of a kit's Python starts with this.

A start imports a thousand modules, and on Windows it is slow to find and open a file for each.
zipimport cannot do this, since a package with compiled extensions has to stay in its folder.
"""
# ruff: noqa: PTH118, PTH123 (pathlib would be imported before this could serve it)

import marshal
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location

BYTECODE_FILE = "bytecode.marshal"  # by a module's name: its source's path, and its .pyc


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, bytecode: bytes) -> None:
        super().__init__(name, path)
        self._bytecode = bytecode

    def path_stats(self, path: str) -> dict[str, int]:
        return {"mtime": 0}  # the bytecode is of the kind that is not checked against its source

    def get_data(self, path: str) -> bytes:
        return self._bytecode if path.endswith(".pyc") else super().get_data(path)


class BytecodeFinder:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        with open(os.path.join(folder, BYTECODE_FILE), "rb") as file:
            self._modules: dict[str, tuple[str, bytes]] = marshal.loads(file.read())

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        source, bytecode = self._modules[name]
        source = os.path.join(self._folder, *source.split("/"))
        return spec_from_file_location(name, source, loader=_Loader(name, source, bytecode))


def install(build: str) -> None:
    """For the kit's libraries, and for the build of the game that is in this folder."""
    sys.path.append(build)
    for folder in (sys.prefix, build):
        sys.meta_path.insert(sys.meta_path.index(PathFinder), BytecodeFinder(folder))
