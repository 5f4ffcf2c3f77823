"""Who sits where in practice."""

SEAT = 0  # the player's
OTHER_SEAT = 1  # a ghost's or a target's
