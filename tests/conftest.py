from pathlib import Path

import pytest

END_TO_END = Path(__file__).parent / "e2e"
DONE_BY = 0.6  # the share of the other files that has begun when the last of these does


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or writes the user's own settings, keys or recordings."""
    monkeypatch.setenv("JETFALL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def pytest_collection_modifyitems(items):
    """Spreads the end-to-end files among the others, and has them done well before the end.

    They are long and mostly wait, so parallel workers then keep the cores busy and end together.
    """
    files = list(dict.fromkeys(item.path for item in items))
    end_to_end = [file for file in files if file.is_relative_to(END_TO_END)]
    end_to_end.sort(key=lambda file: file.parent != END_TO_END)  # the longest are at its top
    others = [file for file in files if file not in end_to_end]
    start = {file: index / len(others) for index, file in enumerate(others)}
    start |= {file: DONE_BY * index / len(end_to_end) for index, file in enumerate(end_to_end)}
    items.sort(key=lambda item: (start[item.path], item.path))
