import inspect
import marshal
import sys
from importlib import import_module, resources
from types import SimpleNamespace

import pytest

from jetfall.kit.contents import KitFile, with_bytecode
from jetfall.shared.builds.bytecode import pack_bytecode
from jetfall.shared.builds.bytecode_importer import BytecodeFinder

LIBRARY = {
    "sample/__init__.py": b"",
    "sample/used.py": b"def answer():\n    return 42\n",
    "sample/unused.py": b"ANSWER = 43\n",
    "sample/compiled.py": b"",
    "sample/data.txt": b"data",
}


@pytest.fixture
def library(tmp_path, monkeypatch):
    imported = {"sample": "__init__.py", "sample.used": "used.py", "sample.compiled": "compiled.so"}
    files = [KitFile(f"python/Lib/site-packages/{name}", data) for name, data in LIBRARY.items()]
    with monkeypatch.context() as maker:
        for name, file in imported.items():
            maker.setitem(sys.modules, name, SimpleNamespace(__file__=file))
        for file in with_bytecode(files):
            (tmp_path / file.path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file.path).write_bytes(file.data)
    monkeypatch.setattr(
        sys, "meta_path", [BytecodeFinder(str(tmp_path / "python")), *sys.meta_path]
    )
    yield tmp_path / "python/Lib/site-packages/sample"
    for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
        del sys.modules[name]


def test_a_module_is_imported_without_its_file(library):
    (library / "used.py").unlink()
    assert import_module("sample.used").answer() == 42


def test_a_package_keeps_its_other_modules_its_data_and_its_source(library):
    assert import_module("sample.unused").ANSWER == 43
    assert (resources.files("sample") / "data.txt").read_bytes() == b"data"
    assert inspect.getsource(import_module("sample.used").answer).endswith("return 42\n")


def test_a_source_does_not_hide_the_extension_beside_it(library):
    assert sys.meta_path[0].find_spec("sample.compiled") is None


def test_a_module_that_does_not_compile_is_left_to_its_source():
    packed = pack_bytecode([("good", "good.py", b"a = 1"), ("bad", "bad.py", b"a =")])
    assert list(marshal.loads(packed)) == ["good"]
