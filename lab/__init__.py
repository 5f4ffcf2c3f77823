"""Headless matches and experiments on bots."""
