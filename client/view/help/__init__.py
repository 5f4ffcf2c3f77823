"""Explanations for the player, with their numbers taken from the tuning in force."""
