import re
from pathlib import Path

from jetfall.shared.config import ServerSettings, load_config
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.tuning_docs import refreshed

PAGE = (Path(__file__).parents[3] / "docs" / "tuning.md").read_text(encoding="utf-8")


def test_the_page_has_the_codes_tuning_table():
    is_fresh = refreshed(PAGE) == PAGE
    assert is_fresh, "stale; run: python -m jetfall.shared.tuning_docs docs/tuning.md"


def test_the_page_names_every_key():
    keys = [*(name.partition(".")[2] for name in TUNING_VARS), *ServerSettings.model_fields]
    assert [key for key in keys if f"| `{key}` |" not in PAGE] == []


def test_the_pages_example_loads(tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1], encoding="utf-8")
    assert list(load_config(path).variants) == ["A", "B"]
