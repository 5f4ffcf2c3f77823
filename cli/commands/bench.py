"""`jetfall bench`."""

import tempfile
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer

from jetfall.cli.output import (
    JsonOption,
    format_value,
    prepare_kernels,
    print_result,
    print_table,
    say,
)
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS

NAMES = (
    *("tick", "server", "start", "compile", "commands"),
    *("recording", "plugins", "net", "relay", "env"),
)
_USUAL_NAMES = NAMES[:3]


def bench(
    names: Annotated[
        list[str] | None,
        typer.Argument(help=f"Of {', '.join(NAMES)}; or client, alone. Default: the first three."),
    ] = None,
    bots: Annotated[
        list[int] | None,
        typer.Option(min=1, max=MAX_PLAYERS, help="For tick, server and relay. Repeatable."),
    ] = None,
    clients: Annotated[
        list[int] | None,
        typer.Option(min=0, max=MAX_PLAYERS, help="For server: real UDP clients. Repeatable."),
    ] = None,
    matches: Annotated[int, typer.Option(min=1, help="For server: matches in the process.")] = 1,
    seconds: Annotated[int, typer.Option(min=1, max=3600, help="To watch a server or relay.")] = 15,
    peer: Annotated[
        str | None,
        typer.Option(help="A command that prints another server's cpu_ms_per_tick, for {bots}."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure what Jetfall costs on this machine."""
    if unknown := [name for name in names or () if name not in NAMES]:
        choices = f"choose from {', '.join(NAMES)}, or client alone"
        raise BadInputError(f"there is no benchmark {unknown[0]!r:.40} here; {choices}")
    loads = list(product(bots or (16,), clients or (0,), (matches,)))
    results = {}
    for name in dict.fromkeys(names or _USUAL_NAMES):
        say(f"Measuring {name}.")
        with tempfile.TemporaryDirectory(prefix="jetfall-bench-") as folder:
            results[name] = list(_rows(name, Path(folder), bots, loads, seconds, peer))
        if not as_json:
            _print_table(name, results[name])
    if as_json:
        print_result(results, as_json)


def _rows(
    name: str,
    folder: Path,
    bots: list[int] | None,
    loads: list[tuple[int, int, int]],
    seconds: int,
    peer: str | None,
) -> Iterable[dict[str, Any]]:
    if name == "env":  # apart, since it has kernels of its own to compile
        from jetfall.lab.env.speed import env_speeds

        prepare_kernels()
        return env_speeds()
    from jetfall.netbench.speed import (
        commands,
        live,
        plugins,
        policy_inference,
        recording,
        relay,
        ticks,
    )

    prepare_kernels()
    return {
        "tick": ticks.tick_cost(bots or (16, 24, 64, 128)),
        "server": live.server_cost(folder, list(map(live.ServerLoad._make, loads)), seconds, peer),
        "start": live.start_times(folder),
        "compile": live.compile_time(folder),
        "commands": commands.command_costs(folder),
        "recording": recording.recording_costs(folder, bots or (16,), seconds),
        "plugins": plugins.plugin_cost(bots or (16,)),
        "net": policy_inference.policy_cost(),
        "relay": relay.relay_cost(bots or (MAX_PLAYERS,), seconds),
    }[name]


def _print_table(name: str, rows: list[dict[str, Any]]) -> None:
    print(name)
    print_table([list(rows[0]), *([*map(format_value, row.values())] for row in rows)])
