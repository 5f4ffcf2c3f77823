"""What a link is like, in each direction. `LinkEmulator` applies it to datagrams."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from jetfall.netbench.emulation.traces import Trace
from jetfall.shared.errors import BadInputError

MAX_DELAY_MS = 10_000
MAX_SKEW_PPM = 100_000
_RANGES = {
    "delay_ms": (0, MAX_DELAY_MS),
    "jitter_ms": (0, MAX_DELAY_MS),
    "loss_percent": (0, 100),
    "burst_packets": (1, 1000),
    "duplicate_percent": (0, 100),
    "rate_kbit": (0, 10**8),
    "buffer_bytes": (1500, 10**8),
    "stall_ms": (0, 60_000),
    "stall_every_s": (0.1, 10**6),
}


@dataclass(frozen=True)
class Path:
    """One direction of a link."""

    delay_ms: float = 0.0
    jitter_ms: float = 0.0  # a uniform draw, to either side of the delay
    bunching: bool = False  # a slow datagram holds up the next ones, instead of being overtaken
    loss_percent: float = 0.0
    burst_packets: float = 1.0  # the mean run of losses; at 1, each is an independent draw
    duplicate_percent: float = 0.0
    rate_kbit: float = 0.0  # 0 is no limit
    buffer_bytes: float = 64_000  # in front of the rate limit or the trace
    stall_ms: float = 0.0  # nothing moves for this long, and then everything does
    stall_every_s: float = 20.0
    trace: Trace | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise BadInputError(f"a link's {name} must be from {low} to {high}, not {value:g}")
        if self.stall_ms >= self.stall_every_s * 1000:
            raise BadInputError("a stall must be shorter than the time from one to the next")
        if self.burst_packets > 1 and self.loss_percent > (most := self._most_burst_loss()):
            raise BadInputError(f"bursts of {self.burst_packets:g} can lose {most:.0f}% at most")

    def _most_burst_loss(self) -> float:
        return 100 * self.burst_packets / (self.burst_packets + 1)

    def describe(self) -> dict[str, Any]:
        """What differs from a perfect path."""
        values = ((each.name, getattr(self, each.name), each.default) for each in fields(self))
        return {
            name: value.name if isinstance(value, Trace) else value
            for name, value, default in values
            if value != default
        }


@dataclass(frozen=True)
class Link:
    up: Path = Path()  # from the client to the server
    down: Path = Path()
    skew_ppm: float = 0.0  # how fast the client's clock runs
    name: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        if not abs(self.skew_ppm) <= MAX_SKEW_PPM:
            raise BadInputError(f"clock skew is at most {MAX_SKEW_PPM:,} ppm, fast or slow")

    @classmethod
    def of(
        cls, rtt_ms: float = 0, jitter_ms: float = 0, loss_percent: float = 0, **more: Any
    ) -> Self:
        """The same in both directions. `more` names further fields of `Path`."""
        path = Path(rtt_ms / 2, jitter_ms, loss_percent=loss_percent, **more)
        return cls(path, path)

    def changed(self, **both_ways: Any) -> Self:
        return replace(self, up=replace(self.up, **both_ways), down=replace(self.down, **both_ways))

    @property
    def label(self) -> str:
        up, down = self.up, self.down
        plain = f"{up.delay_ms + down.delay_ms:g}/{down.jitter_ms:g}/{down.loss_percent:g}"
        is_plain = self == Link.of(2 * down.delay_ms, down.jitter_ms, down.loss_percent)
        if trace := down.trace or up.trace:
            return f"{plain} {trace.name}"
        return self.name or (plain if is_plain else f"{plain}+")

    def describe(self) -> dict[str, Any]:
        paths = {"up": self.up.describe(), "down": self.down.describe()}
        return {"label": self.label, **paths, "skew_ppm": self.skew_ppm}


PERFECT = Link()
_LINKS = {
    "lan": Link.of(1, 0.2),
    "dsl": Link(
        Path(20, 2, True, 0.1, rate_kbit=1000), Path(20, 2, True, 0.1, rate_kbit=16_000), 20
    ),
    "wifi": Link.of(30, 10, 1, bunching=True, burst_packets=2, stall_ms=120, stall_every_s=30),
    "lte": Link.of(70, 20, 0.5, bunching=True, rate_kbit=5000, stall_ms=300, stall_every_s=45),
    "awful": Link.of(
        250, 50, 10, burst_packets=3, duplicate_percent=2, rate_kbit=256, stall_ms=600
    ),
    "yojimbo": Link.of(2000, 100, 25, duplicate_percent=25),
}
PROFILES = {name: replace(link, name=name) for name, link in _LINKS.items()}


def parse_link(text: str) -> Link:
    """A profile's name, or `RTT/JITTER/LOSS`."""
    if profile := PROFILES.get(text.strip().lower()):
        return profile
    try:
        rtt_ms, jitter_ms, loss_percent = map(float, text.split("/"))
    except ValueError:
        choices = f"RTT/JITTER/LOSS, such as 100/20/2, or one of {', '.join(PROFILES)}"
        raise BadInputError(f"a link is {choices}; not {text!r:.40}") from None
    return Link.of(rtt_ms, jitter_ms, loss_percent)
