"""Gauntlets: short scenes, each with a floor, that test one thing that a bot must do."""
