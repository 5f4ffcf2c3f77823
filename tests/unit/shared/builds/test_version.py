import tomllib

import pytest

from jetfall.shared.builds import version
from jetfall.shared.builds.syntax import canonical_form
from jetfall.shared.compiled.source_digest import rules_digest
from tests.support.commands import run_here

SOURCE = '''"""Falls."""
GRAVITY = 20.0  # m/s²

class Body:
    """Has a mass."""

def fall(speed, name=None):
    """One tick."""
    return f"{name!r:>{8}} # falls", speed - GRAVITY
'''


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# m/s²", "# stronger than on Earth\n\n# more"),
        ('"""Falls."""', ""),
        ("One tick.", "One\n    tick of 32 ms."),
        ("Has a mass.", "Is heavy."),
        ("(speed, name=None)", "(\n    speed,\n    name = None,\n)"),
        ("\n", "\r\n"),
    ],
)
def test_comments_docstrings_and_layout_are_no_change_of_behaviour(old, new):
    assert old in SOURCE
    assert canonical_form(SOURCE.replace(old, new)) == canonical_form(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("20.0", "20"), ("- G", "+ G"), ("# falls", "# rises"), ("=None", "=0"), ("!r", "")],
)
def test_any_other_edit_is_a_change_of_behaviour(old, new):
    assert canonical_form(SOURCE.replace(old, new)) != canonical_form(SOURCE)


def test_a_build_is_the_files_that_a_wheel_installs():
    tools = tomllib.loads((version.ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    data = {pattern.removeprefix("**/*") for pattern in tools["package-data"]["*"]}
    assert data | {".py"} == version.SUFFIXES
    assert set(tools["package-dir"].values()) == set(version.PACKAGES)


def test_the_command_prints_the_build_and_its_rules():
    expected = f"jetfall {version.build_version()} (rules {rules_digest()})\n"
    assert run_here("--version")[:2] == (0, expected)
