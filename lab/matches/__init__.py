"""Headless matches between bots."""
