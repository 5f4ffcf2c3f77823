from contextlib import ExitStack, nullcontext

import pytest

from jetfall.server.hosting import ports
from jetfall.server.hosting.ports import MAX_MATCHES, MatchPorts
from jetfall.shared.errors import BadInputError


@pytest.fixture(autouse=True)
def taken(monkeypatch):
    """Stands in for the machine's ports. A socket is its port's number here."""
    taken = set()

    def bind(host, port):
        if port in taken:
            raise BadInputError(f"{port} is in use")
        taken.add(port)
        return nullcontext(port)

    monkeypatch.setattr(ports, "bind", bind)
    return taken


def test_matches_take_the_ports_from_the_first_up_and_a_new_one_the_lowest_free(taken):
    match_ports = MatchPorts(None, 5000, None, False)
    assert match_ports.bind_first(3, ExitStack()) == [5000, 5001, 5002]
    taken ^= {5001, 5003}
    assert [match_ports.bind_another(None, ()).enter_result for _ in "ab"] == [5001, 5004]
    closing_match = 5005
    assert match_ports.bind_another(None, [closing_match]).enter_result == 5006


@pytest.mark.parametrize(("advertise", "port"), [("play.example", 5002), ("play.example:70", 72)])
def test_an_advertised_port_is_the_first_of_a_range(advertise, port):
    invite = MatchPorts(None, 5000, advertise, False).advertised(5002)
    assert (invite.hosts, invite.port) == (("play.example",), port)


@pytest.mark.parametrize(
    ("first", "advertise", "has_relay", "count", "cause"),
    [
        (5000, None, False, MAX_MATCHES + 1, "at most 256"),
        (5000, None, True, 17, "relay takes at most 16"),
        (65534, None, False, 3, "past 65535"),
        (5000, "play.example:65535", False, 2, "--advertise"),
        (0, "play.example:70", False, 2, "--advertise"),
    ],
)
def test_a_range_that_cannot_work_is_refused_before_any_port_is_taken(
    first, advertise, has_relay, count, cause, taken
):
    with pytest.raises(BadInputError, match=cause):
        MatchPorts(None, first, advertise, has_relay).bind_first(count, ExitStack())
    assert not taken
