"""Which policies each `--brain` name stands for, and which bot gets which."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jetfall.bots.agent.python_file import AgentFile, load_agent_file
from jetfall.bots.policy.spaces import MAX_POLICIES, Policy, PolicyKind
from jetfall.bots.policy.weights_file import load_policy, untrained_policy
from jetfall.shared.errors import BadInputError
from jetfall.shared.user_code.loading import is_python_file

SHIPPED_POLICIES = Path(__file__).parent / "weights"
# The policies of each brain, in the order of `PolicySet`.
_NAMED = {
    "auto": ("wingman", None, None),
    "scripted": (None, None, None),
    "trained": ("wingman", "duellist", "pilot"),
    "wingman": ("wingman", None, None),
    "duellist": (None, "duellist", None),
    "pilot": (None, None, "pilot"),
    "untrained": ("untrained", "untrained", None),
}
NAMED_BRAINS = tuple(_NAMED)
DEFAULT_BRAIN = "auto"  # each policy, wherever it measures better than the script
MAX_POLICY_FILES = MAX_POLICIES - 5  # beside those that are shipped, and the untrained one


class PolicySet(NamedTuple):
    """A brain. Where it has no policy, the script decides."""

    wingman: Policy | None = None  # while the bot follows a leader
    solo: Policy | None = None  # otherwise; a duellist only in a fight
    pilot: Policy | None = None  # in place of the planner


Brain = PolicySet | AgentFile


@cache
def _named_policy(name: str) -> Policy:
    return (
        untrained_policy()
        if name == "untrained"
        else load_policy(SHIPPED_POLICIES / f"{name}.json")
    )


def load_policies(spec: str) -> PolicySet:
    """`spec` is a brain's name, or the path of a policy."""
    if spec in NAMED_BRAINS:
        return PolicySet(*(_named_policy(name) if name else None for name in _NAMED[spec]))
    if is_python_file(spec):
        raise BadInputError("a Python bot runs only in match, duel, gauntlet, serve and bot")
    if not Path(spec).suffix:
        choices = f"{', '.join(NAMED_BRAINS)}, a policy's .json file or a bot's .py file"
        raise BadInputError(f"there is no brain {spec!r:.40}; choose {choices}")
    return brain_with(load_policy(Path(spec)))


def load_brain(spec: str) -> Brain:
    return load_agent_file(spec) if is_python_file(spec) else load_policies(spec)


def brain_with(policy: Policy) -> PolicySet:
    """The policy does all that its kind can."""
    if policy.kind == PolicyKind.PILOT:
        return PolicySet(pilot=policy)
    if policy.kind == PolicyKind.DUELLIST:
        return PolicySet(solo=policy)
    if policy.kind == PolicyKind.FORMATION:
        return PolicySet(wingman=policy)
    return PolicySet(policy, policy)


class PolicyAssignment:
    """Which brain each bot of a server has. A choice is `BRAIN` for all, or `BOT=BRAIN` for one."""

    def __init__(self, choices: Sequence[str] = ()) -> None:
        self._usual, self._by_bot, self._files = (
            DEFAULT_BRAIN,
            dict[str, str](),
            dict[str, Brain](),
        )
        for choice in sorted(choices, key=lambda choice: "=" in choice):
            bot, _, spec = choice.partition("=") if "=" in choice else ("", "", choice)
            if spec not in NAMED_BRAINS:
                self._files[spec] = load_brain(spec)
            if len(self._files) > MAX_POLICY_FILES:
                kinds = "policy files and Python bots"
                raise BadInputError(f"a server takes at most {MAX_POLICY_FILES} {kinds}")
            self.choose(spec, bot or None)

    @property
    def named_bots(self) -> list[str]:
        return list(self._by_bot)

    @property
    def brains(self) -> list[str]:
        """Those that `choose` takes."""
        return [*NAMED_BRAINS, *self._files]

    @property
    def has_python_bots(self) -> bool:
        return any(isinstance(brain, AgentFile) for brain in self._files.values())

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

    def policies_of(self, bot: str) -> Brain:
        spec = self.brain_of(bot)
        return self._files.get(spec) or load_policies(spec)
