"""Which edits change the key of a user's kernel."""

import sys

import pytest

from jetfall.shared.compiled import import_digest

FILES = {
    "mod/__init__.py": "from .exported import VALUE\n",
    "mod/exported.py": "VALUE = 1\n",
    "mod/leaf.py": "import lone\n",
    "mod/inner/sibling.py": "",
    "lone.py": "",
    "unrelated.py": "",
}


@pytest.fixture
def is_changed_by(tmp_path, monkeypatch):
    def digest(path):
        for function in vars(import_digest).values():
            getattr(function, "cache_clear", lambda: None)()
        return import_digest.digest_with_imports(path)

    def check(source, edited, folder="code", importer="mod/inner/user.py"):
        root = tmp_path / folder
        for name, text in (FILES | {importer: source}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(root)
        before = digest(root / importer)
        (root / edited).write_text("edited = True\n")
        return digest(root / importer) != before

    yield check
    assert "mod" not in sys.modules


@pytest.mark.parametrize(
    ("source", "edited"),
    [
        ("import lone", "lone.py"),
        ("\ufeffimport lone", "lone.py"),
        ("import os, mod.leaf as other", "mod/leaf.py"),
        ("import os, \\\n    lone", "lone.py"),
        ("from mod import leaf", "lone.py"),
        ("from mod import (\n    VALUE,  # (a note)\n    leaf,\n)", "mod/leaf.py"),
        ("from mod import VALUE", "mod/exported.py"),
        ("from mod.leaf import *", "mod/leaf.py"),
        ("from . import sibling", "mod/inner/sibling.py"),
        ("from ..leaf import lone", "mod/leaf.py"),
        ("try:\n    import missing\nexcept ImportError:\n    import lone", "lone.py"),
    ],
)
def test_every_form_of_import_is_followed(is_changed_by, source, edited):
    assert is_changed_by(source, edited)


def test_a_file_that_is_not_imported_does_not_count(is_changed_by):
    assert not is_changed_by("import mod.leaf  # not unrelated", "unrelated.py")


def test_an_installed_package_is_followed_from_its_own_files(is_changed_by):
    assert is_changed_by("import mod.leaf", "mod/leaf.py", "site-packages")


def test_other_installed_libraries_are_not_read(is_changed_by):
    assert not is_changed_by("import mod.leaf", "mod/leaf.py", "site-packages", "user.py")


def test_a_plain_import_of_jetfall_is_followed(tmp_path):
    (user := tmp_path / "user.py").write_text("import jetfall.shared.limits\n")
    assert "limits.py" in {file.name for file in import_digest._imports_of(user)}
