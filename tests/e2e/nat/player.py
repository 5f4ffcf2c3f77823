"""Joins as the window does, and prints how play goes, five times a second."""

import json
import sys
import time

from jetfall.cli.output import prepare_kernels
from jetfall.client.sources.live import LiveMatch
from jetfall.shared.net.invite import parse_address
from jetfall.shared.sim.state import Input

prepare_kernels()
match, controls = LiveMatch(parse_address(sys.argv[1]), sys.argv[2]), Input()
answered_at, gap_s, printed_at = None, 0.0, 0.0
while True:
    time.sleep(0.016)
    match.advance(controls, now := time.perf_counter())
    client = match.core.match_client
    is_playing = bool(client and not match.status)
    gap_s = max(gap_s, now - (answered_at or now))
    if is_playing:  # an acknowledged input shows that both directions work
        answered_at = client.answered_at
    if now - printed_at > 0.2:
        printed_at, link = now, match._transport.relay_link
        state = {"playing": is_playing, "gap_s": gap_s, "direct": link and link.direct}
        print(json.dumps(state), flush=True)
        gap_s = 0.0
