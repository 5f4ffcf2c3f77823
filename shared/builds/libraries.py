"""The libraries that a kit holds."""

import tomllib
from importlib.metadata import requires

from packaging.requirements import Requirement

from jetfall.shared.builds.version import ROOT

# These draw charts, import elevation files and make kits. Playing and hosting need none.
_LEFT_OUT = {"conda-package-streaming", "matplotlib", "py-rattler", "pyelftools", "rasterio", "uv"}


def player_libraries() -> list[str]:
    """Requirements, spelled alike whether Jetfall runs from a checkout or is installed."""
    if (project := ROOT / "pyproject.toml").exists():
        declared = tomllib.loads(project.read_text("utf-8"))["project"]["dependencies"]
    else:
        declared = [line for line in requires("jetfall") or () if "extra ==" not in line]
    return sorted(str(each) for each in map(Requirement, declared) if each.name not in _LEFT_OUT)
