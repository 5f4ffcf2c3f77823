"""How a playtest begins, and how the host ends it."""

import pytest

from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.core.playtest import Playtest
from jetfall.server.core.settings import Settings
from jetfall.shared.config import load_config
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Phase
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.wire.messages import AskRating, Chat
from tests.support.hosted import Hosted, stage
from tests.support.served import EXAMPLE_CONFIG

SHORT = {"match.time_limit": 5, "match.intermission": 3}


def said_to(peer):
    return [each.text for each in peer.core.inbox if type(each) is Chat]


def stoppable():
    net, stops = Hosted(tuning=SHORT), []
    net.admin.stop_server = lambda: stops.append((net.game.match_number, net.world.tick))
    return net, stops


def test_a_plain_stop_is_at_once():
    net, stops = stoppable()
    net.admin.stop()
    assert stops == [(0, 0)]


def test_a_stop_after_the_match_waits_out_the_end_screen_and_tells_everybody():
    net, stops = stoppable()
    ada = net.enter("Ada")
    net.admin.stop(after_match=True)
    latecomer = net.enter("Bo")
    net.run_until(lambda: net.world.match_state.phase == Phase.OVER, 10)
    end_tick = net.world.match_state.phase_end_tick
    net.run_until(lambda: stops, 10)
    assert stops[0] == (0, end_tick)
    assert any(type(each) is AskRating for each in ada.core.inbox)
    assert all("stop after this match" in " ".join(said_to(peer)) for peer in (ada, latecomer))


def test_a_stop_after_the_match_can_be_cancelled():
    net, stops = stoppable()
    ada = net.enter("Ada")
    net.admin.stop(after_match=True)
    net.admin.cancel_stop()
    net.run_until(lambda: net.game.match_number == 1, 20)
    assert not stops
    assert "The server will go on after this match" in said_to(ada)


@pytest.mark.parametrize(("asked", "first", "second"), [(None, "A", "B"), ("B", "B", "A")])
def test_play_begins_on_the_named_variant_and_rotates_from_there(asked, first, second):
    config = load_config(EXAMPLE_CONFIG)
    net = VirtualNetwork(Settings((stage("highland"),), tuning=config.tuning), 1)
    playtest = Playtest(net.server, config.variants, True, config.start_on(asked))
    net.run(0.1)
    assert playtest.variant == first
    assert config.start_on(asked).tuning == config.tuning | config.variants[first]
    assert bytes(net.world.tuning) == bytes(make_tuning(config.start_on(asked).tuning))
    net.server.game.start_match(stage("highland"))
    assert playtest.variant == second


def test_an_unknown_variant_is_refused_with_the_choices():
    with pytest.raises(BadInputError, match="no variant 'C'; choose A, B"):
        load_config(EXAMPLE_CONFIG).start_on("C")


@pytest.mark.parametrize("wait_s", [0, 3])
def test_a_named_variant_is_played_after_a_restart_and_the_rotation_goes_on_from_it(wait_s):
    net = Hosted(rotate=True)
    net.admin.variant("B")
    net.run(wait_s)
    net.admin.restart()
    assert net.playtest.variant == "B"
    net.admin.restart()
    assert net.playtest.variant == "A"


@pytest.mark.parametrize(("named_at_s", "following"), [(0, "A"), (4.5, "B"), (5.5, "B")])
def test_a_named_variant_is_rotated_away_only_once_it_has_been_played(named_at_s, following):
    net = Hosted(rotate=True, tuning=SHORT)
    net.run(named_at_s)
    net.admin.variant("B")
    net.run_until(lambda: net.game.match_number == 1, 20)
    assert net.playtest.variant == following
