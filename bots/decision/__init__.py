"""The decide stage: a bot's role, intention and movement goal."""
