"""The brains that a bot may be given by name, and putting their nets into a match."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jetfall.bots.mind import Minds
from jetfall.bots.net_file import load_net, untrained_net
from jetfall.bots.net_mind import MAX_NETS, NO_NET, Net
from jetfall.shared.errors import BadInputError

SHIPPED_NETS = Path(__file__).parent / "nets"
NAMED_BRAINS = ("scripted", "trained", "wingman", "duellist", "untrained")
DEFAULT_BRAIN = "wingman"  # it keeps station better; other bots stay scripted
MAX_NET_FILES = MAX_NETS - 3  # beside the two that are shipped, and the untrained one


class Nets(NamedTuple):
    """A brain. Where it has no net, the script decides."""

    wing: Net | None = None  # while the bot follows a leader
    solo: Net | None = None


@cache
def _named_net(name: str) -> Net:
    return untrained_net() if name == "untrained" else load_net(SHIPPED_NETS / f"{name}.json")


def load_brain(spec: str) -> Nets:
    """`spec` is a brain's name, or the path of a net."""
    if spec in NAMED_BRAINS:
        wing = {"trained": "wingman", "wingman": spec, "untrained": spec}.get(spec)
        solo = {"trained": "duellist", "duellist": spec, "untrained": spec}.get(spec)
        return Nets(*(_named_net(name) if name else None for name in (wing, solo)))
    if not Path(spec).suffix:
        choices = f"{', '.join(NAMED_BRAINS)} or a net's .json file"
        raise BadInputError(f"there is no brain {spec!r:.40}; choose {choices}")
    net = load_net(Path(spec))
    return Nets(net, net)


def give_brain(minds: Minds, seat: int, nets: Nets) -> None:
    advice = minds.bots[seat].advice
    advice.wing_net, advice.solo_net = (_number_of(minds, net) for net in nets)


def _number_of(minds: Minds, net: Net | None) -> int:
    """Bots with the same net share one copy."""
    if net is None:
        return NO_NET
    for index in range(minds.net_count):
        if bytes(minds.nets[index]) == bytes(net):
            return index + 1
    if minds.net_count == MAX_NETS:
        raise BadInputError(f"a match holds at most {MAX_NETS} nets")
    minds.nets[minds.net_count] = net
    minds.net_count += 1
    return minds.net_count


class Casting:
    """Which brain each bot of a server has. A choice is `BRAIN` for all, or `BOT=BRAIN` for one."""

    def __init__(self, choices: Sequence[str] = ()) -> None:
        self._usual, self._by_bot, self._files = DEFAULT_BRAIN, dict[str, str](), dict[str, Nets]()
        for choice in sorted(choices, key=lambda choice: "=" in choice):
            bot, _, spec = choice.partition("=") if "=" in choice else ("", "", choice)
            if spec not in NAMED_BRAINS:
                self._files[spec] = load_brain(spec)
            if len(self._files) > MAX_NET_FILES:
                raise BadInputError(f"a server takes at most {MAX_NET_FILES} net files")
            self.choose(spec, bot or None)

    @property
    def named_bots(self) -> list[str]:
        return list(self._by_bot)

    @property
    def brains(self) -> list[str]:
        """Those that `choose` takes."""
        return [*NAMED_BRAINS, *self._files]

    def choose(self, spec: str, bot: str | None = None) -> None:
        """With no bot, for all. It opens no file of the host's, so it is safe in play."""
        if spec not in self.brains:
            choices = f"{', '.join(NAMED_BRAINS)} or a file that was given to --brain"
            raise BadInputError(f"there is no brain {spec!r:.40}; choose {choices}")
        if bot is None:
            self._usual, self._by_bot = spec, {}
        else:
            self._by_bot[bot.casefold()] = spec

    def brain_of(self, bot: str) -> str:
        return self._by_bot.get(bot.casefold(), self._usual)

    def nets_of(self, bot: str) -> Nets:
        spec = self.brain_of(bot)
        return self._files.get(spec) or load_brain(spec)
