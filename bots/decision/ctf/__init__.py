"""Capture-the-flag tactics."""
