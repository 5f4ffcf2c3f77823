"""Experiments: variants of the tuning, played by bots and compared."""
