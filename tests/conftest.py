import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or writes the user's own settings, keys or recordings."""
    monkeypatch.setenv("JETFALL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
