"""What `Play` starts: it runs the game, runs it again after an update, and undoes one that fails.

It always comes from the build that the kit was made with, so no update can break it.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from jetfall.shared.builds import installed
from jetfall.shared.builds.installed import Kit
from jetfall.shared.util.files import CannotWriteError, save_bytes
from jetfall.shared.util.folders import cache_folder
from jetfall.shared.util.process_lifetime import ENDS_WITH_PARENT

BITCODE_FILE = "bitcode.pickle"
_INTERRUPTED = 128 + signal.SIGINT
_UNDONE = "The update did not start, so this is the build that you had. Tell the host."


def launch(kit: Kit, arguments: Sequence[str]) -> int:
    """With no arguments, it joins the kit's invite. Returns the game's exit status."""
    request = kit.updates / f"restart-{os.urandom(6).hex()}.json"
    build, warning = kit.working_build(), ""
    if kit.invite and not arguments:
        arguments = ["join", kit.invite]
    _fill_cache(kit)
    while True:
        status = _run(arguments, _environment(kit, build, request, warning))
        if restart := installed.take_restart_request(request):
            (build, arguments), warning = restart, ""
        elif status not in (0, _INTERRUPTED) and build != kit.working_build():
            build, arguments, warning = kit.working_build(), [], _UNDONE
        else:
            return status if status >= 0 else 128 - status


def _fill_cache(kit: Kit) -> None:
    """Once, and in a process of its own. If it fails, the game compiles all that it needs."""
    bitcode, done = kit.folder / BITCODE_FILE, cache_folder() / "kits" / kit.name
    if bitcode.exists() and not done.exists():
        subprocess.run([sys.executable, "-I", "-m", "jetfall.kit.bitcode", bitcode])
        with suppress(CannotWriteError):
            save_bytes(done, b"")


def _environment(kit: Kit, build: Path, request: Path, warning: str) -> dict[str, str]:
    """No other Python on this machine has a say."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return kept | {
        "PYTHONNOUSERSITE": "1",
        ENDS_WITH_PARENT: "1",
        installed.KIT_VARIABLE: str(kit.folder),
        installed.BUILD_VARIABLE: str(build),
        installed.RESTART_VARIABLE: str(request),
        installed.WARNING_VARIABLE: warning,
    }


def _run(arguments: Sequence[str], environment: dict[str, str]) -> int:
    command = [sys.executable, "-P", "-m", "jetfall.cli", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as game:
        return game.wait()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the game too, which then ends
    sys.exit(launch(Kit.read(Path(sys.prefix).parent), sys.argv[1:]))
