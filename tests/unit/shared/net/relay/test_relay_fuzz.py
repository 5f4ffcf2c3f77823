"""Damaged relay datagrams from the true addresses, with the cookies and tokens that those have."""

import pytest

from jetfall.shared.net.limits import TIMEOUT_S
from jetfall.shared.net.relay import packets
from tests.unit.shared.net.helpers import FUZZ_RUNS, mutate
from tests.unit.shared.net.relay.internet import NAT_KINDS, Internet

KINDS = range(packets.FIRST_KIND, packets.PROBE_REPLY + 1)


@pytest.mark.parametrize("seed", range(FUZZ_RUNS // 3))
def test_play_resumes_after_a_restart_among_damaged_copies(seed):
    net = Internet(NAT_KINDS[1 + seed % 2], seed)
    deliver, rng, seen = net._deliver, net.random, set()

    def with_mutants(data, source, target):
        # A few of each kind a second, since replies to mutants would multiply without end.
        is_new = (data[0], source, round(4 * net.now)) not in seen
        seen.add((data[0], source, round(4 * net.now)))
        for _ in range(30 * (is_new and data[0] >= packets.FIRST_KIND)):
            mutant = rng.choice([mutate(rng, data), bytes([rng.choice(KINDS)]) + data[1:]])
            if mutant:
                deliver(mutant, source, target)
        deliver(data, source, target)

    client, _ = net.join("random")
    net._deliver = with_mutants
    net.start_relay()
    net.dial(NAT_KINDS[1 + seed % 2])
    net.run(2)
    del net._deliver
    kinds = {kind for kind, *_ in seen}
    assert {packets.FORWARD, packets.REGISTER, packets.BIND, packets.RETRY} <= kinds
    net.run(6)
    assert net.now - client.heard_at[-1] < 0.1 and not net.server.listener.dropped["handler_error"]
    net.server, net.clients = None, []
    net.run(TIMEOUT_S + 1)
    assert not (net.relay.servers or net.relay.bindings)
