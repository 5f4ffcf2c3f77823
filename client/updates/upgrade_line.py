"""How to upgrade a copy of Jetfall that is not a kit. Such a copy is never changed for anyone."""

import json
import shlex
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

from jetfall.shared.builds.version import ROOT


def upgrade_advice(root: Path = ROOT) -> str:
    if (root / "pyproject.toml").exists():
        return f"Upgrade this checkout with: {_line('git', '-C', str(root), 'pull')}"
    pip = (sys.executable, "-m", "pip", "install", "--upgrade")
    # pip records where it installed from. Jetfall is on no index, so its name would not do.
    origin = json.loads(distribution("jetfall").read_text("direct_url.json") or "{}")
    if source := origin.get("vcs_info"):
        revision = source.get("requested_revision", "")
        branch = "" if source["commit_id"].startswith(revision) else f"@{revision}"
        url = f"{source['vcs']}+{origin['url']}{branch}"
        return f"Upgrade with: {_line(*pip, url)}"
    if "dir_info" in origin:
        return f"Bring its source folder up to date, then run: {_line(*pip, origin['url'])}"
    return f"Get the host's new .whl file, then run: {_line(*pip, 'FILE.whl')}"


def _line(*words: str) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
