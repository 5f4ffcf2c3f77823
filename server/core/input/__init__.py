"""Clients' input packets, and the input buffer that gives one input to each tick."""
