"""`jetfall replay`: watch a recording, or check it against the simulation."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jetfall.cli.output import JsonOption, prepare_kernels, print_result, progress, say
from jetfall.shared.errors import RunFailedError

if TYPE_CHECKING:
    from jetfall.shared.recording.reader import Recording


def replay(
    file: Annotated[Path, typer.Argument(help="A .jfr recording.")],
    verify: Annotated[
        bool, typer.Option("--verify", help="Simulate it again and compare. Opens no window.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Watch a recording, with pause, speed, seeking and any player's view."""
    from jetfall.shared.recording.reader import Recording

    with Recording(file) as recording:
        if recording.flaw:
            say(f"This recording is not whole: {recording.flaw}.")
        (_verify if verify else _watch)(recording, as_json)


def _verify(recording: "Recording", as_json: bool) -> None:
    from jetfall.shared.recording.verify import verify

    prepare_kernels()
    with progress("Verifying", recording.ticks) as show:
        verdict = verify(recording, show)
    result = {"ticks": recording.ticks, "verified": verdict.fault is None}
    span = {"first_tick": recording.first_tick, "end_tick": recording.end_tick}
    print_result(result | span | {"fault": verdict.fault}, as_json)
    if verdict.fault:
        raise RunFailedError(f"not verified: {verdict.fault}")


def _watch(recording: "Recording", as_json: bool) -> None:
    raise RunFailedError("this build has no window; use --verify")
