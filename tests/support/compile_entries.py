"""Compiles every entry into the cache, or each worker of a test run would compile them itself."""

from importlib import import_module

from jetfall.shared.builds.version import PACKAGES, ROOT
from jetfall.shared.compiled.kernel import prepare_entries

if __name__ == "__main__":
    for file in sorted(file for name in PACKAGES for file in (ROOT / name).rglob("*.py")):
        if "\n@entry\n" in file.read_text(encoding="utf-8"):
            import_module(".".join(("jetfall", *file.relative_to(ROOT).with_suffix("").parts)))
    prepare_entries()
