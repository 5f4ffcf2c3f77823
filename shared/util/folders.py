"""Where Jetfall keeps things on disk."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    """Settings, keys and recordings. `JETFALL_HOME` moves it."""
    return Path(os.environ.get("JETFALL_HOME") or platformdirs.user_data_dir("jetfall", False))


def server_recordings_folder() -> Path:
    return home_folder() / "recordings"


def client_recordings_folder() -> Path:
    return home_folder() / "replays"


def cache_folder() -> Path:
    """Compiled code and downloaded maps, all safe to delete. `JETFALL_CACHE` moves it."""
    return Path(os.environ.get("JETFALL_CACHE") or platformdirs.user_cache_dir("jetfall", False))
