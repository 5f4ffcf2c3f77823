"""`jetfall bench client`."""

from contextlib import closing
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
    """Time the real window, as a player in the middle of a fight."""
    from jetfall.client.view.window import Window, require_display

    check_outputs((screenshot, PICTURE))
    require_display()
    from jetfall.client.recording.recorder import ClientRecorder
    from jetfall.client.settings import PlayerSettings
    from jetfall.client.sources.live import LiveMatch
    from jetfall.client.view.app import App
    from jetfall.client.view.frame_benchmark import FrameBenchmark
    from jetfall.netbench.speed.staged_fight import StagedFight

    prepare_kernels()
    with (
        closing(StagedFight(bots, map_name)) as fight,
        TemporaryDirectory() as folder,
        closing(ClientRecorder(Path(folder))) as recorder,
    ):
        window = Window((width, height), vsync=False)
        with closing(App(window, PlayerSettings(quality=quality.value))) as app:
            match = LiveMatch(fight.invite, "Player", stop_server=fight.close, recorder=recorder)
            benchmark = FrameBenchmark(app, match, fight.serve, lambda: recorder.writer.cpu_s)
            result = benchmark.measure(seconds)
            if screenshot:
                benchmark.save_screenshot(screenshot)
    print_result(result | {"quality": quality.value, "width": width, "height": height}, as_json)
