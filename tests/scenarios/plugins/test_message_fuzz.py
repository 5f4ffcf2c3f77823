"""Every reliable message with odd fields, and plugins' commands in any order, from real clients."""

import os
import types
from collections import Counter
from random import Random
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest

from jetfall.netbench.soak.invariants import broken_invariants
from jetfall.server.core.playtest import Playtest
from jetfall.server.plugins.built_in import built_in_plugins
from jetfall.server.recorder import Recorder
from jetfall.shared.config import ServerSettings
from jetfall.shared.wire.messages import FROM_CLIENT, FROM_SERVER, Chat, decode
from tests.support.commands import run_here
from tests.support.plugins import KING_OF_THE_HILL, MID_AIR, with_plugins
from tests.support.scenarios import enter, network, stage

RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", "1000"))
NAMES = ["Ada", "Bo", "Cy", "ada", "!yes", "Ёж 鷹", "x" * 300, ""]
WORDS = ["map", "mode", "shuffle", "kick", "flat", "RISE", "rabbit", "ctf", "yes", "no", "Shuffle"]
TEXTS = [*NAMES, *WORDS, "\x1b[2J", "\u202e", "help", "attack", "strider.run_speed", "0" * 64]
NUMBERS = [0, 0, 1, 1, 2, 3, 5, -1, 127, 2**32 - 1, 2**40 - 1]
SIMPLE = {
    int: NUMBERS,
    float: [*NUMBERS, 0.5, -1e5, 1e5, 1e-300, float("nan")],
    bool: [False, True],
    str: TEXTS,
    bytes: [b"", b"\x90", bytes(512)],
    types.NoneType: [None],
}


def draw(rng, kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return draw(rng, rng.choice(parts))
    if origin is list:
        return [draw(rng, parts[0]) for _ in range(rng.randrange(4))]
    if origin is dict:
        return {draw(rng, parts[0]): draw(rng, parts[1]) for _ in range(rng.randrange(3))}
    if origin is Literal or kind in SIMPLE:
        return rng.choice(parts or SIMPLE[kind])
    return [draw(rng, part) for part in parts or get_type_hints(kind).values()]


def odd_message(rng, kinds):
    """Most are within their fields' ranges, so that they reach a handler."""
    kind = rng.choice(kinds)
    for _ in range(rng.choice([1, *[50] * 30])):
        if decode(message := [kind.__name__, *draw(rng, kind)], kinds):
            break
    return message


def plugin_command(rng, net):
    if rng.random() < 0.4:
        rows = [item.row for item in net.host.services.display.items.values()]
        row = rng.choice([each for each in rows if hasattr(each, "number")])
        options = getattr(row, "options", ["yes", "yes", "no"]) or NAMES
        return ["ChooseOption", row.number, rng.choice(options * 4 + TEXTS[:2])]
    command = rng.choice(["vote", "vote", "VOTE", "yes", "yes", "yes", "no", "ready", "motd", ""])
    words = [rng.choice(WORDS[:4]), rng.choice(TEXTS)][: rng.choice([0, 1, 2, 2, 2])]
    return ["Say", " ".join([f"!{command}", *words]), rng.random() < 0.2]


@pytest.mark.parametrize(
    ("rules", "files"),
    [({"ready_up": True}, [MID_AIR]), ({"people_against_bots": True}, [KING_OF_THE_HILL])],
)
def test_fuzz_of_messages_and_commands_breaks_no_plugin_or_recording(rules, files, tmp_path):
    rng, said = Random(RUNS), Counter()
    built_in = [each.plugin for each in built_in_plugins(ServerSettings(motd="Hello", **rules))]
    options = {"warm_up": True, "bots": 4, "max_players": 5, "allow_spectators": True}
    net = with_plugins(*built_in, *files, tuning={"match.time_limit": 30}, **options)
    game, sessions, services = net.server.game, net.server.session_manager, net.host.services
    services.maps = {"flat": "flat", "rise": "rise"}
    services.change_map = lambda name: game.start_match(stage(name))
    Playtest(net.server, {"A": {}}, True)
    recorder = Recorder(net.server, tmp_path / "recordings", True, pytest.fail)
    for _ in range(RUNS // 4):
        if len(net.peers) < 6 or rng.random() < 0.03:
            token = bytes([rng.randrange(40)]) * 16
            net.join(rng.choice(NAMES), token=token, spectate=rng.random() < 0.2)
        if rng.random() < 0.05:
            rng.choice(net.peers).leave()
        if rng.random() < 0.05:
            net.server.set_paused(rng.random() < 0.2)
        for peer in rng.choices(net.peers, k=4):
            is_command = rng.random() < 0.5
            message = plugin_command(rng, net) if is_command else odd_message(rng, FROM_CLIENT)
            if connection := peer.core.dialer.connection:
                connection.send_message(message)
            said.update(each.text[:15] for each in peer.core.inbox if isinstance(each, Chat))
            peer.core.inbox.clear()
        for session in sessions.sessions.values():
            session.limiters.clear()  # or most would be refused for their rate
        net.run(0.25)
        recorder.wait_for_disk()
        assert list(broken_invariants(game, sessions)) == []
    recorder.close()
    assert not net.server.listener.dropped["handler_error"]
    assert said["The vote passed"] and said["The vote failed"]
    for path in (tmp_path / "recordings").glob("*.jfr"):
        assert run_here("replay", path, "--verify").status == 0


def test_fuzz_of_a_servers_messages_ends_at_most_the_connection():
    net, rng, endings = network(), Random(RUNS), Counter()
    peer = enter(net)
    for _ in range(RUNS // 4):
        for _ in range(4):
            peer.session.connection.send_message(odd_message(rng, FROM_SERVER))
        net.run(0.1)
        if not peer.is_playing or peer.core.paused:
            endings[peer.core.disconnect and peer.core.disconnect.kind.value] += 1
            peer.leave()
            peer = enter(net)
    assert endings["refused"] and not net.server.listener.dropped["handler_error"]
