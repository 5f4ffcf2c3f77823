"""A server loads only the libraries that it needs."""

import json
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from jetfall.shared.builds.version import ROOT

SERVE = """
import json, sys
from jetfall.cli.main import main
sys.argv[1:] = "serve --host 127.0.0.1 --port 0 --bots 4 --duration 0.1 --record recordings".split()
try:
    main()
finally:
    print(json.dumps(sorted(sys.modules)))
"""
NEEDED = {
    *("aiohttp", "asyncio-dgram", "uvloop", "cryptography", "pynacl", "msgpack", "zstandard"),
    *("numba", "numpy", "pydantic", "typer", "tomli-w", "filelock", "platformdirs", "psutil"),
    "scipy",  # Numba checks its version
}


def test_a_server_imports_no_other_library_and_no_compiler(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", SERVE], cwd=tmp_path, capture_output=True, check=True, timeout=600
    )
    modules = set(json.loads(done.stdout.splitlines()[-1]))
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    loaded = {
        canonicalize_name(library)
        for module, libraries in packages_distributions().items()
        if module in modules
        for library in libraries
    }
    assert {"numba", "aiohttp"} <= loaded & {Requirement(line).name for line in declared} <= NEEDED
    scipy_parts = {
        "scipy.linalg",
        "scipy.ndimage",
        "scipy.sparse",
        "scipy.spatial",
        "scipy.special",
    }
    assert not modules & {*scipy_parts, "numba.np.arraymath"}
