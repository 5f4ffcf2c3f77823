"""The perceive stage: what a bot and its team know of enemies, shots and walls."""
