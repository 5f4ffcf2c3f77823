import pickle
import platform

import pytest

from jetfall.kit.bitcode import export_bitcode, import_bitcode
from jetfall.shared.compiled import cache
from jetfall.shared.sim.physics import terrain


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 Linux exports any")
def test_bitcode_fills_an_empty_cache_but_not_for_other_sources(tmp_path, monkeypatch):
    (entry, *_) = [each for each in pickle.loads(export_bitcode()) if each[0] == terrain.__name__]
    function = getattr(terrain, entry[1]).py_func
    monkeypatch.setenv("JETFALL_CACHE", str(tmp_path))
    import_bitcode(pickle.dumps([(*entry[:2], "another digest", entry[3])]))
    assert not cache.has(function, "link")
    import_bitcode(pickle.dumps([entry]))
    assert cache.load(function, "link")[0].mangled_name == entry[3][0].mangled_name
