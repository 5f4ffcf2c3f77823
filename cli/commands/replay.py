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
    at: Annotated[str, typer.Option(metavar="MIN:SEC", help="Start watching here.")] = "0",
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="Start through the eyes of this seat.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Watch a recording, with pause, speed, seeking and any player's view."""
    from jetfall.shared.recording.reader import Recording
    from jetfall.shared.recording.timestamps import parse_timestamp

    with Recording(file) as recording:
        if recording.defect:
            say(f"This recording is not whole: {recording.defect}.")
        for name in recording.unknown_weapons:
            say(f"This release has no weapon `{name}`, and shows it as another of its kind.")
        if verify:
            _verify(recording, as_json)
        else:
            _watch(recording, parse_timestamp(at), seat, as_json)


def _verify(recording: "Recording", as_json: bool) -> None:
    from jetfall.shared.recording.verification.verify import verify

    prepare_kernels()
    with progress("Verifying", recording.ticks) as show:
        verification = verify(recording, show)
    result = {"ticks": recording.ticks, "verified": verification.fault is None}
    span = {"first_tick": recording.first_tick, "end_tick": recording.end_tick}
    print_result(result | span | {"fault": verification.fault}, as_json)
    if verification.fault:
        raise RunFailedError(f"not verified: {verification.fault}")


def _watch(recording: "Recording", start_s: float, seat: int | None, as_json: bool) -> None:
    from jetfall.cli.commands.play import open_app
    from jetfall.client.sources.replay import ReplaySource, check_seat

    check_seat(recording, seat)  # before a window opens
    app = open_app()
    from jetfall.client.view.screens.replay import ReplayScreen  # only once there is a display

    app.watch(ReplaySource(recording, start_s, seat, app.context.settings.name), ReplayScreen)
    app.run()
    if as_json:
        print_result({"ticks": recording.ticks, "verified": None}, as_json)
