"""`jetfall gauntlet`: short scenes that a wingman must pass often enough."""

from typing import Annotated, Any

import typer

from jetfall.cli.output import JsonOption, prepare_kernels, print_result, progress
from jetfall.shared.errors import BadInputError, RunFailedError

_MAX_RUNS = 10_000


def gauntlet(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME or FILE]...", help="[default: all that are shipped]"),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the first run.")] = 1,
    runs: Annotated[int, typer.Option(min=1, max=_MAX_RUNS, help="Seeds for each.")] = 30,
    brain: Annotated[str, typer.Option(help="scripted, or idle, which does nothing.")] = "scripted",
    as_json: JsonOption = False,
) -> None:
    """Run a wingman through gauntlets, and fail if one is passed less often than its floor."""
    from jetfall.bots.codes import Brain
    from jetfall.lab.gauntlets.gauntlet import Gauntlet, summarise
    from jetfall.lab.gauntlets.scene import SHIPPED, load_scene

    brains = {each.name.lower(): each for each in Brain}
    if brain not in brains:
        raise BadInputError(f"the brain must be {' or '.join(brains)}, not {brain!r:.40}")
    scenes = [load_scene(name) for name in names or SHIPPED]
    prepare_kernels()
    results = []
    with progress("Running", len(scenes)) as show:
        for scene in scenes:
            ready = Gauntlet(scene, brains[brain])
            results.append(summarise(scene, [ready.run(seed + run) for run in range(runs)]))
            show(len(results))
    lines = {each["name"]: _line(each) for each in results}
    print_result({"brain": brain, "gauntlets": results} if as_json else lines, as_json)
    if failed := [each["name"] for each in results if each["pass_rate"] < each["floor"]]:
        raise RunFailedError(f"under the floor: {', '.join(failed)}")


def _line(result: dict[str, Any]) -> str:
    verdict = "ok" if result["pass_rate"] >= result["floor"] else "FAILED"
    share = f"{result['pass_rate']:.2f}, floor {result['floor']:.2f}"
    return f"{result['passes']:>5} of {result['runs']}  {share}  {verdict}"
