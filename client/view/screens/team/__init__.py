"""Playing with others: quick calls, pings, muting, and wingmen."""
