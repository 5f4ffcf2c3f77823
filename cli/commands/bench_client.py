"""`jetfall bench client`."""

import os
from contextlib import ExitStack, closing
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from jetfall.cli.options.common import MapName
from jetfall.cli.output import JsonOption, prepare_kernels, print_result
from jetfall.cli.overwriting import PICTURE, check_outputs
from jetfall.shared.limits import MAX_PLAYERS

Option = typer.Option


class Preset(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


def client(
    screenshot: Annotated[Path | None, Option(metavar="PNG", help="Save the last frame.")] = None,
    quality: Annotated[Preset, Option(help="The preset to draw with.")] = Preset.LOW,
    width: Annotated[int, Option(min=640, max=7680)] = 1280,
    height: Annotated[int, Option(min=360, max=4320)] = 720,
    bots: Annotated[int, Option(min=2, max=MAX_PLAYERS, help="Players in the fight.")] = 32,
    map_name: MapName = "highland",
    seconds: Annotated[int, Option(min=1, max=3600)] = 10,
    as_json: JsonOption = False,
) -> None:
    """Time the real window in the middle of a fight, and each screen's first opening."""
    from jetfall.client.view.window import Window, require_display

    check_outputs((screenshot, PICTURE))
    require_display()
    from jetfall.client.recording.recorder import ClientRecorder
    from jetfall.client.settings import PlayerSettings
    from jetfall.client.sources.live import LiveMatch
    from jetfall.client.view.app import App
    from jetfall.client.view.benchmarks.first_openings import FirstOpenings
    from jetfall.client.view.benchmarks.frames import FrameBenchmark
    from jetfall.netbench.speed.staged_fight import StagedFight
    from jetfall.shared.util.folders import client_recordings_folder

    prepare_kernels()
    with ExitStack() as stack:
        # The screens read and write the home folder, and the player's own must stay as it is.
        os.environ["JETFALL_HOME"] = stack.enter_context(TemporaryDirectory())
        fight = stack.enter_context(closing(StagedFight(bots, map_name)))
        recorder = stack.enter_context(closing(ClientRecorder(client_recordings_folder())))
        window = Window((width, height), vsync=False)
        app = stack.enter_context(closing(App(window, PlayerSettings(quality=quality.value))))
        match = LiveMatch(fight.invite, "Player", stop_server=fight.close, recorder=recorder)
        benchmark = FrameBenchmark(app, match, fight.serve, lambda: recorder.writer.cpu_s)
        openings = FirstOpenings(app, fight.serve)
        openings.enter_match(benchmark.screen)
        result = benchmark.measure(seconds)
        if screenshot:
            benchmark.save_screenshot(screenshot)
        openings.open_in_match(fight.end_with_capture)
        recorder.end_file()
        openings.open_from_menu(lambda: next(client_recordings_folder().glob("*.jfr")))
    size = {"quality": quality.value, "width": width, "height": height}
    print_result(result | openings.result | size, as_json)
