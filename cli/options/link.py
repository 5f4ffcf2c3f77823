"""The options that describe a link, for every command that takes one.

@with_link_options
def play(..., link: "Link | None" = None) -> None:  # None if no such option was given
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jetfall.cli.options.groups import option_group
from jetfall.shared.errors import BadInputError

if TYPE_CHECKING:
    from jetfall.netbench.links import Link


@dataclass(frozen=True)
class LinkOptions:
    profile: Annotated[
        str | None, Option(metavar="NAME", help="A link: lan, dsl, wifi, lte, awful or yojimbo.")
    ] = None
    rtt: Annotated[float | None, Option(metavar="MS", min=0, help="Round trip, half each way.")] = (
        None
    )
    jitter: Annotated[
        str | None,
        Option(metavar="MS", help="To either side. Here and below, UP,DOWN sets each way."),
    ] = None
    delay: Annotated[str | None, Option(metavar="MS", help="One way, in place of --rtt.")] = None
    loss: Annotated[str | None, Option(metavar="PERCENT", help="Of the datagrams each way.")] = None
    burst: Annotated[str | None, Option(metavar="PACKETS", help="Mean run of losses.")] = None
    duplicate: Annotated[str | None, Option(metavar="PERCENT", help="Delivered twice.")] = None
    rate: Annotated[
        str | None, Option(metavar="KBIT", help="Limit per second, headers included.")
    ] = None
    buffer: Annotated[
        str | None, Option(metavar="BYTES", help="In front of a rate or a trace.")
    ] = None
    stall: Annotated[str | None, Option(metavar="MS", help="Hold everything, then deliver it.")] = (
        None
    )
    stall_every: Annotated[str | None, Option(metavar="S", help="Between stalls. Default: 20.")] = (
        None
    )
    bunch: Annotated[
        bool | None, Option("--bunch/--reorder", help="What jitter does. Default: reorder.")
    ] = None
    skew: Annotated[
        float | None, Option(metavar="PPM", help="How fast a headless client's clock runs.")
    ] = None
    trace_up: Annotated[Path | None, Option(metavar="FILE", help="A Mahimahi trace.")] = None
    trace_down: Annotated[Path | None, Option(metavar="FILE", help="A Mahimahi trace.")] = None


_PATH_FIELDS = {
    "delay": "delay_ms",
    "jitter": "jitter_ms",
    "loss": "loss_percent",
    "burst": "burst_packets",
    "duplicate": "duplicate_percent",
    "rate": "rate_kbit",
    "buffer": "buffer_bytes",
    "stall": "stall_ms",
    "stall_every": "stall_every_s",
}


with_link_options = option_group(
    "link", LinkOptions, lambda options: None if options == LinkOptions() else make_link(options)
)


def make_link(options: LinkOptions) -> "Link":
    """A profile is the starting point, and the other options change it."""
    from jetfall.netbench.emulation.traces import load_trace
    from jetfall.netbench.links import PERFECT, Link, parse_link

    base = PERFECT if options.profile is None else parse_link(options.profile)
    up, down = _changes(options)
    for changes, trace in ((up, options.trace_up), (down, options.trace_down)):
        if trace:
            changes["trace"] = load_trace(trace)
    skew_ppm = base.skew_ppm if options.skew is None else options.skew
    link = Link(replace(base.up, **up), replace(base.down, **down), skew_ppm)
    return base if link == base else link


def _changes(options: LinkOptions) -> tuple[dict[str, Any], dict[str, Any]]:
    if options.rtt is not None and options.delay is not None:
        raise BadInputError("give --rtt or --delay, not both")
    up: dict[str, Any] = {} if options.rtt is None else {"delay_ms": options.rtt / 2}
    if options.bunch is not None:
        up["bunching"] = options.bunch
    down = dict(up)
    for option, name in _PATH_FIELDS.items():
        if (text := getattr(options, option)) is not None:
            up[name], down[name] = _up_and_down(option, text)
    return up, down


def _up_and_down(option: str, text: str) -> tuple[float, float]:
    up, comma, down = text.partition(",")
    try:
        return float(up), float(down if comma else up)
    except ValueError:
        flag = f"--{option.replace('_', '-')}"
        raise BadInputError(f"{flag} takes a number, or two as UP,DOWN; not {text!r:.40}") from None
