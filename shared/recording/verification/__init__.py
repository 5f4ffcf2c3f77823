"""Verifying a recording by re-simulation, and the data that it needs."""
