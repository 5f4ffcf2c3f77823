"""Everything that a key or a mouse button can be bound to."""

from typing import NamedTuple

from jetfall.shared.sim.weapons.definitions import WEAPONS


class Action(NamedTuple):
    label: str
    key: str  # by default; pyglet's name for it on a US keyboard, or MOUSE_… or WHEEL_…


ACTIONS = {
    "forward": Action("Forward", "W"),
    "back": Action("Back", "S"),
    "left": Action("Left", "A"),
    "right": Action("Right", "D"),
    "jump": Action("Jump; hold to Glide", "SPACE"),
    "jet": Action("Jets", "MOUSE_RIGHT"),
    "fire": Action("Fire", "MOUSE_LEFT"),
    "zoom": Action("Zoom", "E"),
    "throw": Action("Throw the flag", "G"),
    "spot": Action("Spot an enemy", "F"),
    "last_weapon": Action("Last weapon", "Q"),
    "next_weapon": Action("Next weapon", "WHEEL_DOWN"),
    "previous_weapon": Action("Previous weapon", "WHEEL_UP"),
    **{
        f"weapon_{slot}": Action(f"Weapon {slot}", f"_{slot % 10}" if slot <= 10 else "")
        for slot in range(1, WEAPONS + 1)
    },
    "scores": Action("Scoreboard", "TAB"),
    "chat": Action("Chat", "T"),
    "team_chat": Action("Team chat", "Y"),
    "loadout": Action("Team and loadout", "L"),
    "team": Action("Team and wingmen", "X"),
    "calls": Action("Call menu", "Z"),
    "ping": Action("Ping; send wingmen", "C"),
    "orders": Action("Order menu", "V"),
    "autopilot": Action("Autopilot", "P"),
    "respawn": Action("Respawn (hold)", "R"),
    "bookmark": Action("That felt wrong", "B"),
    "note": Action("Add a note to it", "N"),
    "net_graph": Action("Net graph", "F3"),
    "debug_view": Action("Netcode view", "F4"),
    "bot_view": Action("Bot view", "F5"),
    "full_screen": Action("Full screen", "F11"),
    "vote_yes": Action("Vote yes; ready", "F1"),
    "vote_no": Action("Vote no", "F2"),
    "vote_menu": Action("Call a vote", "F6"),
}


def key_label(key: str) -> str:
    """For a key that types nothing, and so has one label in every layout."""
    if key.startswith("user_key("):
        return f"KEY {key[len('user_key(') : -1].upper()}"
    mouse = {"MOUSE_LEFT": "LMB", "MOUSE_RIGHT": "RMB", "MOUSE_MIDDLE": "MMB"}
    return mouse.get(key) or key.removeprefix("MOUSE_").replace("_", " ").strip() or "NONE"
