"""Decisions of a bot that follows a leader."""
