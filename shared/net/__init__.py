"""The encrypted connection and its reliable channel, with no I/O."""
