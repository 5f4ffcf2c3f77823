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
played_at, longest_gap_s, printed_at = None, 0.0, 0.0
while True:
    time.sleep(0.016)
    match.advance(controls, now := time.perf_counter())
    client = match.core.match_client
    # The server has acknowledged an input just now, so both directions work.
    is_playing = bool(client and not match.status and now - client.answered_at < 0.1)
    longest_gap_s = max(longest_gap_s, now - (played_at or now))
    played_at = now if is_playing else played_at
    if now - printed_at > 0.2:
        printed_at, link = now, match._transport.relay_link
        state = {"playing": is_playing, "gap_s": longest_gap_s, "at": now}
        print(json.dumps(state | {"direct": link and link.direct}), flush=True)
