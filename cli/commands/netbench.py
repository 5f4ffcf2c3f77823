"""`jetfall netbench`: measure the netcode through any link."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from jetfall.cli.netbench_results import (
    ResultOptions,
    ResultReporter,
    check_writable,
    with_result_options,
    write_report,
)
from jetfall.cli.options.common import Address, ConfigMap, Password, invite_from
from jetfall.cli.options.config import MatchSetup, with_config_options
from jetfall.cli.options.link import with_link_options
from jetfall.cli.options.plugins import Plugins
from jetfall.cli.output import JsonOption, prepare_kernels, print_result, progress, say
from jetfall.cli.overwriting import PAGE, check_outputs
from jetfall.cli.start_up import end_start_up
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS

if TYPE_CHECKING:
    from jetfall.netbench.harness.run_config import RunConfig
    from jetfall.netbench.harness.runs import Follower, Progress
    from jetfall.netbench.links import Link

app = typer.Typer(help="Measure the netcode through delay, jitter and loss.", no_args_is_help=True)

Clients = Annotated[int, Option(min=1, max=MAX_PLAYERS, help="Headless clients that play.")]
Bots = Annotated[
    int | None, Option(min=0, max=MAX_PLAYERS, help="Fill the match to this many players.")
]
Duration = Annotated[float, Option(metavar="S", help="Game seconds of each run.")]
Seed = Annotated[int, Option(min=0, max=2**32, help="Decides the links and the play.")]
Virtual = Annotated[
    bool, Option("--virtual/--udp", help="A virtual clock, or real sockets on loopback.")
]
Junk = Annotated[int, Option(metavar="N", help="Also send the server N junk datagrams a second.")]
Fps = Annotated[
    int, Option(min=0, max=240, help="Sample the picture at this frame rate. Default: once a tick.")
]
PacketLog = Annotated[
    Path | None, Option(metavar="FILE", help="Write decoded packets, as JSON lines.")
]


@app.command()
@with_result_options
@with_link_options
@with_config_options
def run(
    setup: MatchSetup,
    output: ResultOptions,
    link: "Link | None",
    clients: Clients = 16,
    bots: Bots = None,
    duration: Duration = 60,
    seed: Seed = 1,
    virtual: Virtual = False,
    map_name: ConfigMap = None,
    junk: Junk = 0,
    fps: Fps = 0,
    packet_log: PacketLog = None,
) -> None:
    """Start a server, and measure clients that play on it."""
    from jetfall.netbench.harness.runs import run_one

    config = _run_config(link, clients, duration, seed, virtual=virtual, junk_per_s=junk, fps=fps)
    config = _configured(config, setup, [setup.map(map_name)], bots)
    reporter = ResultReporter(output, seed, packet_log=packet_log)
    with _logging(packet_log) as followers, _running([config], seed) as show:
        result = run_one(config, show, followers)
    reporter.conclude(result, reporter.complaints(result))


@app.command()
@with_result_options
@with_link_options
def swarm(
    address: Address,
    output: ResultOptions,
    link: "Link | None",
    clients: Clients = 16,
    duration: Duration = 60,
    seed: Seed = 1,
    password: Password = None,
    packet_log: PacketLog = None,
) -> None:
    """Send clients to play on a server of yours that is already running."""
    from jetfall.netbench.harness.runs import run_swarm

    invite = invite_from(address, password)
    config = _run_config(link, clients, duration, seed, virtual=False)
    reporter = ResultReporter(output, seed, packet_log=packet_log)
    with _logging(packet_log) as followers:
        prepare_kernels()
        with progress("Playing", duration) as show:
            result = run_swarm(invite, config, show, followers)
    reporter.conclude(result, reporter.complaints(result))


@app.command()
@with_result_options
@with_link_options
@with_config_options
def matrix(
    setup: MatchSetup,
    output: ResultOptions,
    link: "Link | None",
    clients: Annotated[str, Option(metavar="N,N", help="Numbers of clients.")] = "4,16,32",
    links: Annotated[
        str | None,
        Option(help="Profiles or RTT/JITTER/LOSS, with commas. Default: lan,dsl,wifi,lte,awful."),
    ] = None,
    duration: Duration = 60,
    seed: Seed = 1,
    virtual: Virtual = True,
    map_name: ConfigMap = None,
    fps: Fps = 0,
) -> None:
    """Run every number of clients through every link."""
    from jetfall.netbench.harness.runs import run_many
    from jetfall.netbench.links import parse_link
    from jetfall.netbench.results.result_file import MAX_RUNS

    names = links.split(",") if links else [] if link else ["lan", "dsl", "wifi", "lte", "awful"]
    maps = [setup.map(map_name)]
    configs = [
        _configured(_run_config(each, size, duration, seed, virtual=virtual, fps=fps), setup, maps)
        for size in _whole_numbers(clients)
        for each in [*map(parse_link, names), *filter(None, [link])]
    ]
    if len(configs) > MAX_RUNS:
        raise BadInputError(f"a matrix has at most {MAX_RUNS} runs, not {len(configs)}")
    reporter = ResultReporter(output, seed)
    with _running(configs, seed) as show:
        runs = run_many(configs, show)
    failures = [
        f"{config.clients} clients, {config.link.label}: {complaint}"
        for config, metrics in zip(configs, runs, strict=True)
        for complaint in reporter.complaints(metrics)
    ]
    reporter.conclude({"runs": runs}, failures)


@app.command()
@with_result_options
@with_link_options
@with_config_options
def soak(
    setup: MatchSetup,
    output: ResultOptions,
    link: "Link | None",
    clients: Clients = 16,
    bots: Bots = None,
    duration: Duration = 600,
    seed: Seed = 1,
    virtual: Annotated[
        bool | None, Option("--virtual/--udp", help="A virtual clock (default), or real sockets.")
    ] = None,
    matches: Annotated[
        int | None,
        Option(min=1, help="Load a real `serve` of this many, and spread the clients over them."),
    ] = None,
    maps: Annotated[
        list[str] | None,
        Option("--map", help="Repeat for a rotation. Default: the config's, or all."),
    ] = None,
    leave_every: Annotated[float, Option(metavar="S", help="Between departures.")] = 10,
    match_length: Annotated[
        float | None,
        Option(metavar="S", help="Between map changes. Default: the config's, or 120."),
    ] = None,
    via_relay: Annotated[
        bool, Option("--via-relay", help="Start a relay, and give the clients no other route.")
    ] = False,
    built_in_plugins: Annotated[
        bool, Option("--built-in-plugins", help="Turn all four on, and have the clients use them.")
    ] = False,
    plugins: Plugins = None,
    update_every: Annotated[
        float | None, Option(metavar="S", help="Between kits that download the server's build.")
    ] = None,
    junk: Junk = 0,
    fps: Fps = 0,
) -> None:
    """A long run with joins, leaves and map changes, watching memory and invariants."""
    from jetfall.netbench.soak.options import SoakOptions
    from jetfall.netbench.soak.run import SOAK_METRICS, run_soak
    from jetfall.shared.maps.catalog import BUILT_IN

    if matches and virtual:
        raise BadInputError("--matches needs real sockets, so it cannot go with --virtual")
    virtual = not matches and virtual is not False
    config = _run_config(link, clients, duration, seed, virtual=virtual, junk_per_s=junk, fps=fps)
    config = _configured(config, setup, maps or setup.server.maps or list(BUILT_IN), bots)
    options = SoakOptions(
        leave_every, match_length, matches, built_in_plugins, tuple(plugins or ()), update_every
    )
    reporter = ResultReporter(output, seed, SOAK_METRICS)
    with _running([config], seed) as show:
        result = run_soak(replace(config, via_relay=via_relay), options, show)
    reporter.conclude(result, result["violations"] + reporter.complaints(result))


@app.command()
@with_result_options
@with_config_options
def experiments(
    setup: MatchSetup,
    output: ResultOptions,
    names: Annotated[
        list[str] | None,
        Argument(help="Names from docs/netbench.md. Default: all."),
    ] = None,
    duration: Duration = 60,
    seed: Seed = 1,
    virtual: Virtual = True,
) -> None:
    """Run each main part of the netcode off, then on. Thresholds apply when it is on."""
    from jetfall.netbench.ablations import choose_ablations, run_ablations

    chosen, reporter = choose_ablations(names or []), ResultReporter(output, seed)
    base = _configured(
        _run_config(None, 1, duration, seed, virtual=virtual), setup, [setup.map(None)]
    )
    with _running([base] * 2 * len(chosen), seed) as show:
        outcomes, runs = run_ablations(chosen, base, show)
    failures = [f"{o['name']} did not improve {o['figure']}" for o in outcomes if not o["helps"]]
    failures += [f"{on['label']}: {each}" for on in runs[1::2] for each in reporter.complaints(on)]
    reporter.conclude({"experiments": outcomes, "runs": runs}, failures)


@app.command()
@with_result_options
@with_link_options
@with_config_options
def search(
    setup: MatchSetup,
    output: ResultOptions,
    link: "Link | None",
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=WORST]",
            help="rtt, jitter, loss, stall or rate. Repeatable. Default: the first three.",
        ),
    ] = None,
    steps: Annotated[int, Option(min=1, max=12, help="Times that the range is halved.")] = 6,
    clients: Clients = 16,
    bots: Bots = None,
    duration: Duration = 60,
    seed: Seed = 1,
    map_name: ConfigMap = None,
) -> None:
    """Find the worst link that still meets the thresholds of --max and --min."""
    from jetfall.netbench.harness.runs import run_one
    from jetfall.netbench.search import DEFAULT_AXES, LinkRange, parse_axis, search_links

    if not output.ceilings and not output.floors:
        raise BadInputError("a search needs a threshold, such as --max rubberbands_per_min=1")
    config = _configured(
        _run_config(link, clients, duration, seed), setup, [setup.map(map_name)], bots
    )
    links = LinkRange(config.link, [parse_axis(text) for text in vary or DEFAULT_AXES])
    reporter, begun = ResultReporter(output, seed), count()
    with _running([config] * (steps + 2), seed) as show:

        def run(each: "Link") -> dict[str, Any]:
            before_s = next(begun) * duration
            return run_one(replace(config, link=each), lambda done_s: show(before_s + done_s))

        passing, failing, runs = search_links(
            links, steps, run, lambda metrics: not reporter.complaints(metrics)
        )
    ends = {"worst_passing": passing, "best_failing": failing}
    found = {name: each and links.options(each) for name, each in ends.items()}
    reasons = {each["label"]: reporter.complaints(each) for each in runs}.get(
        found["best_failing"], []
    )
    failures = [f"even on the starting link, {reason}" for reason in reasons if not passing]
    reporter.conclude({"runs": runs, **found}, failures)
    say(f"The worst link that passed: {found['worst_passing']}")
    if failing:
        say(f"With {found['best_failing']}, {'; '.join(reasons)}.")
    else:
        say("That is the end of the range. To go further, give --vary NAME=WORST.")


@app.command()
@with_link_options
def proxy(
    address: Address,
    link: "Link | None",
    host: Annotated[str, Option(help="Listen here.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="UDP port; 0 picks a free one.")] = 0,
    seed: Seed = 1,
    duration: Annotated[float | None, Option(min=0, max=1e6, help="Default: until Ctrl-C.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Relay to a server through a link, so that you can feel it in play."""
    from jetfall.cli.link_console import follow_standard_input
    from jetfall.netbench.emulation.proxy import Proxy
    from jetfall.netbench.links import PERFECT
    from jetfall.shared.net.address import format_address
    from jetfall.shared.net.invite import Invite, format_invite, parse_address
    from jetfall.shared.util.sockets import family_of, resolve

    invite, link = parse_address(address), link or PERFECT
    server = min(resolve(invite), key=family_of)
    with Proxy(server, link, host, port, seed) as relay:
        through = Invite((relay.address[0],), relay.address[1], invite.key_pin, invite.password)
        say(f"Relaying to {format_address(server)} through the link {link.label}. Join with:")
        say(f"  jetfall join {format_invite(through)}")
        say("To change the link, type another, such as `lte`, `100/20/2` or `--rtt 80 --loss 5,0`.")
        follow_standard_input(relay.set_link)
        end_start_up()
        relay.wait(duration)
    print_result(relay.counts, as_json)


@app.command()
def report(
    result: Annotated[Path, Argument(help="A file that --out wrote.")],
    out: Annotated[Path, Option("--out", "--html", metavar="HTML", help="The page to write.")],
    later: Annotated[Path | None, Argument(help="Another, to compare with the first.")] = None,
) -> None:
    """Make a page with plots from a saved result, or from two."""
    from jetfall.netbench.results.result_file import load_result

    paths = [result, *filter(None, [later])]
    check_writable(out)
    check_outputs((out, PAGE), inputs=paths)
    write_report(out, [load_result(path) for path in paths])


def _run_config(
    link: "Link | None", clients: int, duration_s: float, seed: int, **more: Any
) -> "RunConfig":
    from jetfall.netbench.harness.run_config import RunConfig
    from jetfall.netbench.links import PERFECT

    return RunConfig(clients, duration_s, seed, link or PERFECT, **more)


def _configured(
    config: "RunConfig", setup: MatchSetup, maps: list[str], bots: int | None = None
) -> "RunConfig":
    return replace(
        config,
        maps=tuple(maps),
        bots=setup.bots(bots, 0),
        tuning=setup.tuning,
        variant=setup.variant,
        rotation=setup.rotation,
        server={
            "difficulty": setup.difficulty(),
            "brains": setup.brains(),
            "modes": (setup.mode(),),
            "variant_modes": setup.config.variant_modes,
        },
    )


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise BadInputError(f"--clients takes numbers with commas, not {text!r:.40}") from None


@contextmanager
def _running(configs: "list[RunConfig]", seed: int) -> Iterator["Progress"]:
    from jetfall.server.core.settings import Settings
    from jetfall.shared.maps.catalog import load_map

    for spec in configs[0].maps:  # a bad one is refused before the wait for compiled code
        load_map(spec)
    Settings((), **configs[0].server)  # and so is a bad difficulty or brain
    prepare_kernels()
    try:
        with progress("Playing", sum(config.duration_s for config in configs)) as show:
            yield show
    except BadInputError:
        raise
    except Exception:
        say(f"The run broke off. To repeat it, give --seed {seed}")
        raise


@contextmanager
def _logging(path: Path | None) -> Iterator[list["Follower"]]:
    if path is None:
        yield []
        return
    from jetfall.netbench.packet_log.writer import PacketLog

    with path.open("w", encoding="utf-8") as file:
        yield [PacketLog(file)]
