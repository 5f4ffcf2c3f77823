"""The cache of compiled code, across real processes that run a throwaway copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jetfall import shared

FILES = {
    "leaf": """
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.numbers import STEP

@kernel
def leaf(value: int) -> int:
    return value + STEP
""",
    "middle": """
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.leaf import (
    leaf,
)

@kernel
def middle(value: int) -> int:
    return leaf(value) * 10
""",
    "top": """
from jetfall.shared import middle
from jetfall.shared.compiled.kernel import entry

@entry
def top(value: int) -> int:
    return middle.middle(value) + 3
""",
    "numbers": "STEP = 1\n",
}
PROGRAM = """
from pathlib import Path
from numba.core import event
from jetfall.shared.top import top
{meanwhile}
with event.install_recorder("numba:run_pass") as passes:
    result = top(1)
print(result, *sorted({{each.data["qualname"] for _, each in passes.buffer}}))
"""
ALL_COMPILED = "leaf middle top"


class Copy:
    def __init__(self, root):
        self.root, self.package = root, root / "jetfall" / "shared"

    def edit(self, module, old, new):
        path = self.package / f"{module}.py"
        path.write_text(path.read_text().replace(old, new))

    def run(self, meanwhile=""):
        """The result, and then the names of the kernels that had to be compiled."""
        settings = {"PYTHONPATH": str(self.root), "JETFALL_CACHE": str(self.root / "cache")}
        # Python's own cache would miss an edit made within the same second.
        command = [sys.executable, "-B", "-c", PROGRAM.format(meanwhile=meanwhile)]
        done = subprocess.run(
            command, env=os.environ | settings, cwd=self.root, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@pytest.fixture(scope="module")
def warmed(tmp_path_factory):
    copy = Copy(tmp_path_factory.mktemp("warmed"))
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(shared.__file__).parent, copy.package, ignore=ignored)
    (copy.package.parent / "__init__.py").touch()  # so that it hides an installed Jetfall
    for module, text in FILES.items():
        (copy.package / f"{module}.py").write_text(text)
    assert copy.run() == f"23 {ALL_COMPILED}"
    return copy


@pytest.fixture
def copy(warmed, tmp_path):
    return Copy(shutil.copytree(warmed.root, tmp_path / "copy"))


def test_a_second_start_compiles_nothing(copy):
    assert copy.run() == "23"


@pytest.mark.parametrize(
    ("module", "old", "new"), [("leaf", "+ STEP", "+ STEP + 4"), ("numbers", "1", "5")]
)
def test_an_edit_reaches_every_caller_in_other_files(copy, module, old, new):
    copy.edit(module, old, new)
    assert copy.run() == f"63 {ALL_COMPILED}"


def test_an_edited_caller_links_its_callees_from_the_cache(copy):
    copy.edit("top", "+ 3", "+ 4")
    assert copy.run() == "24 top"


def test_an_edit_while_a_program_runs_does_not_file_old_code_as_new(copy):
    edit = "Path('jetfall/shared/numbers.py').write_text('STEP = 5')"
    assert copy.run(meanwhile=edit).startswith("23")
    assert copy.run() == f"63 {ALL_COMPILED}"


def test_damaged_cache_files_are_compiled_again_and_replaced(copy):
    leaf, middle, top = sorted(path for path in (copy.root / "cache").rglob("*") if path.is_file())
    leaf.write_bytes(b"")
    middle.write_bytes(middle.read_bytes()[:-100])
    flipped = bytearray(top.read_bytes())
    flipped[len(flipped) // 2] ^= 1
    top.write_bytes(flipped)
    assert copy.run() == f"23 {ALL_COMPILED}"
    assert copy.run() == "23"


def test_a_cache_that_cannot_be_written_only_costs_time(copy):
    shutil.rmtree(copy.root / "cache")
    (copy.root / "cache").write_text("a file, where the folder should be")
    assert copy.run() == f"23 {ALL_COMPILED}"
