"""A player's own recordings: sampled from what the client draws, so they hold only what it got."""
