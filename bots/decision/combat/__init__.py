"""Decisions in a fight."""
